const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("fabulog").get("command");
  client = new LanguageClient("fabulog", { command, args }, {
    documentSelector: [{ language: "fabulog" }],
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.dl") },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
