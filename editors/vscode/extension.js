const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["markdown", "mdx", "restructuredtext", "asciidoc", "org", "wikitext", "html", "plaintext"];
let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("linkdisc").get("command");
  const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("linkdisc", "linkdisc", { command, args }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
