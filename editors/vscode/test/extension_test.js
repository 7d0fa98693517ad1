// The extension, with a mock in place of VS Code, and the .vsix that holds it.
"use strict";

const assert = require("node:assert/strict");
const {execFileSync} = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const {test} = require("node:test");
const vm = require("node:vm");
const {scratchFor} = require("./editor.js");

const source = fs.readFileSync(path.join(__dirname, "../extension.js"), "utf8");

/**
 * Activates the extension in a workspace that has a program called tools/warpbox.
 * @param {import("node:test").TestContext} t
 * @param {{file?: string, isUntitled?: boolean, setting?: string, inPath?: boolean}} state
 */
function activated(t, {file, isUntitled = false, setting = "warpbox", inPath = false}) {
  const root = scratchFor(t);
  const command = path.join(root, "tools/warpbox");
  fs.mkdirSync(path.dirname(command));
  fs.writeFileSync(command, "", {mode: 0o755});

  /** @type {string[]} */
  const errors = [];
  /** @type {Record<string, any>} */
  const registered = {};
  /** @type {(role: string) => (type: string, part: object) => void} */
  const registrar = (role) => (type, part) => registered[`${type} ${role}`] = part;
  const vscode = {
    window: {
      activeTextEditor: file && {document: {fileName: file, isUntitled}},
      showErrorMessage: (/** @type {string} */ message) => void errors.push(message),
    },
    workspace: {getConfiguration: () => ({get: () => setting})},
    debug: {
      registerDebugConfigurationProvider: registrar("provider"),
      registerDebugAdapterDescriptorFactory: registrar("factory"),
    },
    DebugAdapterExecutable: Array,
  };
  /** @type {{exports: any}} */
  const extension = {exports: {}};
  vm.compileFunction(source, ["require", "module", "process"])(
    (/** @type {string} */ name) => name === "vscode" ? vscode : require(name), extension,
    {platform: "linux", env: {PATH: inPath ? `${root}:${path.dirname(command)}` : root}});
  extension.exports.activate({subscriptions: []});

  const workspaceFolder = {uri: {fsPath: root}};
  const provider = registered["warpbox provider"];
  return {
    root, command, errors,
    /** @param {object} configuration */
    pressF5(configuration = {}) {
      const filled = provider.resolveDebugConfiguration(workspaceFolder, configuration);
      return filled &&
        provider.resolveDebugConfigurationWithSubstitutedVariables(workspaceFolder, filled);
    },
    adapter: () => registered["warpbox factory"].createDebugAdapterDescriptor({workspaceFolder}),
  };
}

test("F5 with no launch.json debugs the open file in its folder", (t) => {
  const code = activated(t, {file: "/labs/one/scan.cu", inPath: true});
  assert.deepEqual(code.pressF5({noDebug: true}), {type: "warpbox", request: "launch",
    name: "scan.cu", program: "/labs/one/scan.cu", cwd: "/labs/one", noDebug: true});
  assert.deepEqual(code.adapter(), [code.command, ["debug", "--dap"], {cwd: code.root}]);
  assert.deepEqual(code.errors, []);
});

test("a configuration from launch.json is left as it is", (t) => {
  const configuration = {type: "warpbox", program: "/a/main.cu", cwd: "/data", args: ["1"]};
  const code = activated(t, {file: "/b.cu", inPath: true});
  assert.deepEqual(code.pressF5(configuration), configuration);
});

test("F5 on what is no saved .cu file says what to do", (t) => {
  for (const state of [{}, {file: "/a.cuh"}, {file: "Untitled-1", isUntitled: true}]) {
    const code = activated(t, {...state, inPath: true});
    assert.equal(code.pressF5(), undefined);
    assert.match(code.errors.join(), state.isUntitled ? /^Save/ : /^Open the \.cu file/);
  }
});

test("the setting may be a path from the workspace's folder", (t) => {
  for (const setting of ["tools/warpbox", "${workspaceFolder}/tools/warpbox"]) {
    const code = activated(t, {setting});
    assert.equal(code.adapter()[0], code.command);
  }
});

test("a missing warpbox is named, with the setting that finds it", (t) => {
  for (const setting of ["warpbox", "./tools", "~/no/such/warpbox"]) {
    const code = activated(t, {file: "/a.cu", setting});
    assert.equal(code.pressF5(), undefined);
    assert.ok(code.errors[0].includes(`"${setting}"`) && code.errors[0].includes("warpbox.path"));
  }
});

test("the .vsix holds the extension and no more, under warpbox's version", (t) => {
  const vsix = path.join(scratchFor(t), "warpbox.vsix");
  const run = (/** @type {string[]} */ ...words) =>
    execFileSync(words[0], words.slice(1), {encoding: "utf8"});
  run(path.join(__dirname, "../../../scripts/pack-extension"), vsix);
  assert.deepEqual(run("unzip", "-Z1", vsix).trim().split("\n").sort(), [
    "[Content_Types].xml", "extension.vsixmanifest", "extension/LICENSE.txt",
    "extension/README.md", "extension/extension.js", "extension/package.json"]);
  const manifest = JSON.parse(run("unzip", "-p", vsix, "extension/package.json"));
  assert.equal(run("unzip", "-p", vsix, `extension/${manifest.main}`), source);
  assert.equal(`warpbox ${manifest.version}\n`, run(process.env.WARPBOX ?? "warpbox", "--version"));
  assert.match(run("unzip", "-p", vsix, "extension/LICENSE.txt"), /MIT/);
});
