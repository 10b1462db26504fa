;;; Emacs in batch mode, at work on a.md as neovim.lua is.  -*- lexical-binding: t -*-
(require 'eglot)
(require 'markdown-mode)

(defun hints ()
  (sort (mapcar (lambda (hint) (buffer-substring-no-properties (flymake-diagnostic-beg hint) (flymake-diagnostic-end hint)))
                (flymake-diagnostics))
        #'string<))

(defun wait-for-hints (count)
  ;; Batch mode is never idle, so what the idle timers would do is done here.
  (with-timeout (30 (error "The hints are %S" (hints)))
    (while (progn (eglot--signal-textDocument/didChange)
                  (flymake-start)
                  (accept-process-output nil 0.2)
                  (/= count (length (hints)))))))

(defun choose (word title)
  (goto-char (point-min))
  (search-forward word)
  (let ((last-nonmenu-event t)
        (completing-read-function
         (lambda (_ actions &rest _) (car (all-completions title actions)))))
    (eglot-code-actions (1- (point)) (point) nil t)))

(find-file "a.md")
(apply #'eglot (eglot--guess-contact))
(wait-for-hints 2)
(let ((first (hints)))
  (choose "loom" "Link “loom” to Loom")
  (wait-for-hints 1)
  (choose "wool" "Never link “wool”")
  (wait-for-hints 0)
  (save-buffer)
  (goto-char (point-min))
  (search-forward "[lo")
  (xref-find-definitions (xref-backend-identifier-at-point 'eglot))
  (princ (json-encode `(:hints ,first :followed ,(buffer-name (window-buffer))))))
