// Tells VS Code how to start `warpbox debug --dap`, which does all the debugging.
"use strict";

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");

/** @typedef {vscode.WorkspaceFolder | undefined} Folder */

/** @param {string} file */
function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** @param {Folder} folder */
function pathSetting(folder) {
  return vscode.workspace.getConfiguration("warpbox", folder).get("path", "").trim() || "warpbox";
}

/**
 * The absolute path of the command, if it is there.
 * @param {Folder} folder
 */
function findWarpbox(folder) {
  const root = folder?.uri.fsPath ?? os.homedir();
  const command = pathSetting(folder)
    .replace(/^~(?=\/)/, () => os.homedir())
    .replace("${workspaceFolder}", () => root);
  if (command.includes("/")) return [path.resolve(root, command)].find(isProgram);
  return (process.env.PATH ?? "").split(path.delimiter)
    .filter((entry) => path.isAbsolute(entry))
    .map((entry) => path.join(entry, command))
    .find(isProgram);
}

/** @param {Folder} folder */
function whyMissing(folder) {
  if (process.platform !== "linux") {
    return "warpbox runs on Linux. Open this folder in WSL, in a container or over SSH.";
  }
  return `There is no program "${pathSetting(folder)}". Install warpbox, or give the path of its ` +
    "command in the setting warpbox.path.";
}

/** @param {Folder} folder */
async function reportMissing(folder) {
  if (await vscode.window.showErrorMessage(whyMissing(folder), "Open the setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "warpbox.path");
  }
}

/** What F5 does where there is no launch.json. */
function configurationForOpenFile() {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.isUntitled) {
    vscode.window.showErrorMessage("Save this as a .cu file, and press F5 again.");
    return undefined;
  }
  if (!document?.fileName.endsWith(".cu")) {
    vscode.window.showErrorMessage("Open the .cu file that has main(), and press F5 again.");
    return undefined;
  }
  const program = document.fileName;
  return {type: "warpbox", request: "launch", name: path.basename(program), program};
}

/**
 * A result of undefined stops the launch with no further message.
 * @type {vscode.DebugConfigurationProvider}
 */
const configurations = {
  resolveDebugConfiguration(_folder, configuration) {
    if (configuration.program) return configuration;
    const defaults = configurationForOpenFile();
    return defaults && {...defaults, ...configuration, program: defaults.program};
  },

  resolveDebugConfigurationWithSubstitutedVariables(folder, configuration) {
    if (!findWarpbox(folder)) {
      reportMissing(folder);
      return undefined;
    }
    if (configuration.cwd || !path.isAbsolute(configuration.program)) return configuration;
    return {...configuration, cwd: path.dirname(configuration.program)};
  },
};

/** @type {vscode.DebugAdapterDescriptorFactory} */
const adapters = {
  createDebugAdapterDescriptor({workspaceFolder}) {
    const command = findWarpbox(workspaceFolder);
    if (!command) throw new Error(whyMissing(workspaceFolder));
    const cwd = workspaceFolder?.uri.fsPath;
    return new vscode.DebugAdapterExecutable(command, ["debug", "--dap"], {cwd});
  },
};

/** @param {Pick<vscode.ExtensionContext, "subscriptions">} context */
function activate(context) {
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider("warpbox", configurations),
    vscode.debug.registerDebugAdapterDescriptorFactory("warpbox", adapters));
}

module.exports = {activate};
