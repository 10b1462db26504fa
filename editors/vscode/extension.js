const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["markdown", "mdx", "quarto", "rmd", "restructuredtext", "asciidoc", "org", "wikitext", "html", "plaintext"];
// A file has another language, or none, unless the extension for its markup is installed.
const FILES = "**/*.{md,markdown,mdown,mkd,mdx,qmd,rmd,Rmd,html,htm,xhtml,wiki,mediawiki,wikitext,rst,rest,adoc,asciidoc,org,txt}";
let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("linkdisc").get("command");
  const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));
  documentSelector.push({ scheme: "file", pattern: FILES });
  client = new LanguageClient("linkdisc", "linkdisc", { command, args }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
