// An editor for the tests: the protocol's own test client, with `warpbox debug --dap` behind it.
"use strict";

const assert = require("node:assert/strict");
const {spawn} = require("node:child_process");
const {once} = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const {DebugClient} = require("@vscode/debugadapter-testsupport");

/** @import {DebugProtocol} from "@vscode/debugprotocol" */

const program = path.join(__dirname, "sums.cu");

/**
 * The line of sums.cu with that comment.
 * @param {string} word
 */
function lineOf(word) {
  const lines = fs.readFileSync(program, "utf8").split("\n");
  const line = lines.findIndex((text) => text.endsWith(`// ${word}`)) + 1;
  assert.notEqual(line, 0, word);
  return line;
}

class Editor extends DebugClient {
  /** Everything that has been printed, by category. */
  printed = {stdout: "", stderr: "", console: "", important: ""};

  constructor() {
    super("", "", "warpbox");
    this.defaultTimeout = 120_000;
    // The client's own `start` can pass only one argument.
    this.adapter = spawn(process.env.WARPBOX ?? "warpbox", ["debug", "--dap"],
      {stdio: ["pipe", "pipe", "inherit"]});
    this.gone = once(this.adapter, "close");
    this.connect(this.adapter.stdout, this.adapter.stdin);
    this.on("output", ({body}) => {
      this.printed[/** @type {"stdout"} */ (body.category)] += body.output;
    });
  }

  /**
   * The body of the first such event that follows the request.
   * @param {string} event
   * @param {string} command
   * @param {object} [parameters]
   */
  async until(event, command, parameters = {threadId: 1}) {
    return (await Promise.all([this.waitForEvent(event), this.send(command, parameters)]))[0].body;
  }

  /**
   * Launches sums.cu, which does not start before `configurationDone`.
   * @param {object} [configuration]
   * @param {DebugProtocol.SourceBreakpoint[]} [breakpoints]
   */
  async prepare(configuration = {}, breakpoints = []) {
    await this.launch({program, ...configuration});
    return this.breakAt(breakpoints);
  }

  /**
   * Runs sums.cu up to the line with that comment.
   * @param {string} word
   * @param {string} [condition]
   */
  async runTo(word, condition = "threadIdx.x == 37") {
    await this.prepare({}, [{line: lineOf(word), condition}]);
    return this.until("stopped", "configurationDone");
  }

  /** @param {DebugProtocol.SourceBreakpoint[]} breakpoints */
  async breakAt(breakpoints) {
    const {body} = await this.setBreakpointsRequest({source: {path: program}, breakpoints});
    return body.breakpoints;
  }

  async frames(threadId = 1) {
    return (await this.stackTraceRequest({threadId})).body.stackFrames;
  }

  async line() {
    return (await this.frames())[0].line;
  }

  /** @param {string} expression */
  async value(expression, context = "watch", threadId = 1) {
    const frameId = (await this.frames(threadId))[0].id;
    return (await this.evaluateRequest({expression, context, frameId})).body.result;
  }

  /**
   * By name.
   * @param {number} variablesReference
   * @param {object} [page]
   */
  async variables(variablesReference, page = {}) {
    const {body} = await this.variablesRequest({variablesReference, ...page});
    return Object.fromEntries(body.variables.map((variable) => [variable.name, variable]));
  }
}

/**
 * An editor that is closed when the test ends.
 * @param {import("node:test").TestContext} test
 */
function editorFor(test) {
  const editor = new Editor();
  test.after(async () => {
    editor.adapter.stdin.end();
    assert.deepEqual(await editor.gone, [0, null]);
  });
  return editor;
}

/**
 * A folder that is removed when the test ends.
 * @param {import("node:test").TestContext} test
 */
function scratchFor(test) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "warpbox editor ")));
  test.after(() => fs.rmSync(folder, {recursive: true}));
  return folder;
}

module.exports = {editorFor, lineOf, program, scratchFor};
