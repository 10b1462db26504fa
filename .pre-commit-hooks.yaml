- id: linkdisc
  name: linkdisc suggest
  description: Fail when a staged page lacks a link that it very likely should have.
  entry: linkdisc pre-commit suggest
  language: python
  require_serial: true
