- id: linkdisc
  name: linkdisc suggest
  description: Fail when a staged page lacks a link that it very likely should have.
  entry: linkdisc pre-commit suggest
  language: python
  require_serial: true
- id: linkdisc-repair
  name: linkdisc repair
  description: Fail when a link is broken. It checks every page, since removing one breaks links in others.
  entry: linkdisc pre-commit repair
  language: python
  pass_filenames: false
  always_run: true
