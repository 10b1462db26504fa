- id: linkdisc
  name: linkdisc
  description: Fail when a changed page lacks a link that it very likely should have.
  entry: linkdisc suggest --check
  args: ["."]
  language: python
  files: '(?i)\.(md|markdown|mdx|html?|wiki)$'
  require_serial: true
