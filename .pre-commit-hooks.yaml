- id: linkdisc
  name: linkdisc suggest
  description: Fail when a staged page lacks a link that it very likely should have.
  entry: linkdisc pre-commit suggest
  language: python
  require_serial: true
- id: linkdisc-repair
  name: linkdisc repair
  description: Fail when the commit would hold a broken link. It always runs, since removing a file breaks links in others.
  entry: linkdisc pre-commit repair
  language: python
  pass_filenames: false
  always_run: true
