// `warpbox debug --dap`, as an editor uses it.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const {test} = require("node:test");
const {editorFor, lineOf, program, scratchFor} = require("./editor.js");

test("a breakpoint stops each warp, and then the program ends", async (t) => {
  const editor = editorFor(t);
  await editor.hitBreakpoint({program}, {path: program, line: lineOf("store")});
  assert.equal(editor.printed.stdout, "before\n");
  const first = await editor.value("t");
  assert.equal((await editor.until("stopped", "continue")).reason, "breakpoint");
  assert.deepEqual([first, await editor.value("t")].sort(), ["0", "32"]);
  const terminated = editor.waitForEvent("terminated");
  assert.equal((await editor.until("exited", "continue")).exitCode, 0);
  assert.equal(editor.printed.stdout, "before\nafter\n");
  await terminated;
  await assert.rejects(editor.continueRequest({threadId: 1}), /not stopped/);
});

test("a breakpoint moves to a statement, or says why it cannot be set", async (t) => {
  const editor = editorFor(t);
  const [moved, host, mistyped] = await editor.prepare({}, [
    {line: lineOf("blank")}, {line: lineOf("host")}, {line: lineOf("last"), condition: "tt > 0"}]);
  assert.deepEqual([moved.verified, moved.line], [true, lineOf("call")]);
  assert.deepEqual([host.verified, mistyped.verified], [false, false]);
  assert.match(host.message ?? "", /host code/);
  assert.match(mistyped.message ?? "", /`tt`/);
  assert.equal((await editor.breakAt([{line: lineOf("blank")}]))[0].id, moved.id);

  const namesake = path.join(scratchFor(t), "sums.cu");
  fs.copyFileSync(program, namesake);
  const {body} = await editor.setBreakpointsRequest(
    {source: {path: namesake}, lines: [lineOf("first")]});
  assert.equal(body.breakpoints[0].verified, false);
  const stop = await editor.until("stopped", "configurationDone");
  assert.deepEqual(stop.hitBreakpointIds, [moved.id]);
});

test("configuration may come before launch, with lines from 0 and a relative path", async (t) => {
  const editor = editorFor(t);
  await editor.initializeRequest({adapterID: "warpbox", linesStartAt1: false});
  const [early] = await editor.breakAt([{line: lineOf("store") - 1}]);
  assert.deepEqual([early.verified, early.reason], [false, "pending"]);
  await editor.configurationDoneRequest();
  const changed = editor.waitForEvent("breakpoint");
  await editor.until("stopped", "launch", {program: "sums.cu", cwd: __dirname});
  const {id, verified, line} = (await changed).body.breakpoint;
  assert.deepEqual([id, verified, line], [early.id, true, lineOf("store") - 1]);
  const [frame] = await editor.frames();
  assert.deepEqual([frame.source?.path, frame.line], [program, lineOf("store") - 1]);
});

test("steps go into a call, out of it, and back", async (t) => {
  const editor = editorFor(t);
  await editor.runTo("call");
  assert.equal((await editor.until("stopped", "stepIn")).reason, "step");
  const frames = await editor.frames();
  assert.deepEqual(frames.map(({name, line}) => [name, line]),
    [["twice", lineOf("twice")], ["fill", lineOf("call")]]);
  const outer = await editor.evaluateRequest({expression: "pair.high", frameId: frames[1].id});
  assert.equal(outer.body.result, "137");
  await editor.until("stopped", "stepOut");
  assert.equal((await editor.frames()).length, 1);
  await assert.rejects(editor.scopesRequest({frameId: frames[1].id}), /at this stop/);
  while (await editor.line() !== lineOf("last")) await editor.until("stopped", "next");
  assert.equal(await editor.value("table[t]"), "74");

  await editor.until("stopped", "stepBack");
  assert.deepEqual([await editor.line(), await editor.value("table[t]")], [lineOf("store"), "0"]);
  assert.equal((await editor.until("stopped", "reverseContinue")).reason, "breakpoint");
  assert.equal(await editor.line(), lineOf("call"));
  await assert.rejects(editor.reverseContinueRequest({threadId: 1}), /no earlier stop/);
  await editor.until("stopped", "stepOut");
  assert.match(editor.printed.important, /no caller/);
  assert.equal(await editor.value("t"), "37");
});

test("a step back from a breakpoint goes to the thread's previous line", async (t) => {
  const editor = editorFor(t);
  await editor.runTo("last");
  await editor.until("stopped", "stepBack");
  assert.deepEqual([await editor.line(), await editor.value("t")], [lineOf("store"), "37"]);
  assert.equal(await editor.value("table[t]"), "0");
  while (await editor.line() !== lineOf("first")) await editor.until("stopped", "stepBack");
  await assert.rejects(editor.stepBackRequest({threadId: 1}), /first line/);
});

test("reverseContinue ends at a breakpoint, or else at the first stop", async (t) => {
  const editor = editorFor(t);
  await editor.prepare({stopOnEntry: true}, [{line: lineOf("store"), condition: "t == 37"}]);
  assert.equal((await editor.until("stopped", "configurationDone")).reason, "entry");
  await editor.until("stopped", "next");
  await editor.until("stopped", "continue");
  await editor.until("stopped", "next");
  for (const word of ["store", "first"]) {
    await editor.until("stopped", "reverseContinue");
    assert.equal(await editor.line(), lineOf(word));
  }
});

test("variables unfold, and a long array comes in pages", async (t) => {
  const editor = editorFor(t);
  await editor.runTo("last");
  const frameId = (await editor.frames())[0].id;
  const [locals, indices] = (await editor.scopesRequest({frameId})).body.scopes;
  const variables = await editor.variables(locals.variablesReference);
  assert.deepEqual(Object.keys(variables), ["out", "t", "pair", "block"]);
  assert.deepEqual([variables.t.value, variables.t.type], ["37", "int"]);
  const {high} = await editor.variables(variables.pair.variablesReference);
  assert.deepEqual([high.value, await editor.value(high.evaluateName ?? "")], ["137", "137"]);
  const {blockDim} = await editor.variables(indices.variablesReference);
  assert.equal((await editor.variables(blockDim.variablesReference)).x.value, "64");

  const table = (await editor.evaluateRequest({expression: "table", context: "hover"})).body;
  assert.equal(table.indexedVariables, 3000);
  const page = (/** @type {object} */ range) => editor.variables(table.variablesReference, range);
  const some = await page({filter: "indexed", start: 36, count: 2});
  assert.deepEqual(Object.values(some).map(({name, value}) => name + value), ["[36]72", "[37]74"]);
  assert.deepEqual(Object.keys(await page({start: 2999, count: 5})), ["[2999]"]);
  assert.deepEqual(await page({filter: "named"}), {});
  assert.equal((await page({}))["..."].value, "2000 more");
  await assert.rejects(editor.value("t +"));
});

test("other warps are threads, and number 1 stays the one that has stopped", async (t) => {
  const editor = editorFor(t);
  await editor.runTo("call");
  const threads = async () => (await editor.threadsRequest()).body.threads;
  const before = await threads();
  assert.match(before[0].name, /^thread \(37,0,0\) of block \(0,0,0\)/);
  const other = before.find(({name}) => name.startsWith("thread (32,0,0)"));
  assert.ok(other && before.some(({name}) => name.startsWith("thread (0,0,0)")));
  assert.equal(await editor.value("t", "watch", other.id), "32");
  await editor.until("stopped", "next");
  assert.equal(await editor.value("t"), "37");
  assert.match((await threads()).find(({id}) => id === other.id)?.name ?? "", /^thread \(32,0,0\)/);
  await editor.until("stopped", "next", {threadId: other.id});
  assert.equal(await editor.value("t"), "32");
});

test("the console takes expressions and the terminal's commands, and completes both", async (t) => {
  const editor = editorFor(t);
  await editor.runTo("last");
  const typed = (/** @type {string} */ line) => editor.value(line, "repl");
  assert.equal(await typed("block + 1"), "75");
  assert.equal(await typed("p/x t"), "t = 0x25");
  assert.match(await typed("lanes t * 2"), />5: 74\b/);
  assert.match(await typed("who table[t]"), new RegExp(`sums.cu:${lineOf("store")}\\b`));
  assert.match(await typed("help"), /lanes EXPR/);
  await assert.rejects(typed("next"), /editor's own controls/);
  await assert.rejects(typed("thread 64"));
  await editor.until("stopped", "evaluate", {expression: "thread 40", context: "repl"});
  assert.equal(await editor.value("t"), "40");

  const offered = async (/** @type {string} */ text, column = text.length + 1) =>
    (await editor.completionsRequest({text, column})).body.targets.map(({label}) => label);
  assert.deepEqual(await offered("lanes pair.h"), ["high"]);
  assert.deepEqual(await offered("t + pair.l + 1", 11), ["low"]);
  assert.deepEqual(await offered("lan"), ["lanes"]);
});

test("function and data breakpoints stop the program", async (t) => {
  const editor = editorFor(t);
  await editor.prepare();
  const {body} = await editor.setFunctionBreakpointsRequest(
    {breakpoints: [{name: "twice", condition: "value == 37"}, {name: "thrice"}]});
  assert.deepEqual(body.breakpoints.map(({verified}) => verified), [true, false]);
  assert.equal((await editor.until("stopped", "configurationDone")).reason, "function breakpoint");

  const frameId = (await editor.frames())[1].id;
  const sum = await editor.dataBreakpointInfoRequest({name: "t + 1", frameId});
  assert.equal(sum.body.dataId, null);
  const {dataId} = (await editor.dataBreakpointInfoRequest({name: "out[t]", frameId})).body;
  assert.ok(dataId);
  await editor.setDataBreakpointsRequest({breakpoints: [{dataId}]});
  assert.equal((await editor.until("stopped", "continue")).reason, "data breakpoint");
  assert.match(editor.printed.console, /137/);
});

test("a finding is an exception with both its threads, and `go` interleaves them", async (t) => {
  const editor = editorFor(t);
  await editor.prepare({args: ["race"]});
  assert.equal((await editor.until("stopped", "configurationDone")).reason, "exception");
  assert.match(editor.printed.stderr, /^error\[.*\n +--> .*sums.cu/m);
  const {body} = await editor.exceptionInfoRequest({threadId: 1});
  assert.ok(editor.printed.stderr.includes(`[${body.exceptionId}]: ${body.description}`));
  assert.equal(await editor.line(), lineOf("race"));
  const [first, second] = (await editor.threadsRequest()).body.threads;
  assert.deepEqual([await editor.value("blockIdx.x", "watch", first.id),
    await editor.value("blockIdx.x", "watch", second.id)].sort(), ["0", "1"]);

  const refused = editor.waitForEvent("stopped");
  await assert.rejects(editor.value("go 2", "repl"));
  await refused;
  await editor.until("stopped", "evaluate", {expression: "go 1 1", context: "repl"});
  assert.equal((await editor.frames())[0].name, "race (has finished)");
  assert.equal(await editor.value("out[0]"), "1");
});

test("findings are passed when they are switched off, and all stops under noDebug", async (t) => {
  for (const noDebug of [false, true]) {
    const editor = editorFor(t);
    await editor.prepare({args: "race", noDebug}, noDebug ? [{line: lineOf("race")}] : []);
    await editor.setExceptionBreakpointsRequest({filters: noDebug ? ["findings"] : []});
    assert.equal((await editor.until("exited", "configurationDone")).exitCode, 66);
    assert.match(editor.printed.stderr, /^error\[/m);
  }
});

test("a running program takes a pause and a breakpoint, and can be ended", async (t) => {
  const editor = editorFor(t);
  await editor.prepare({args: ["spin", "10000"]});
  await editor.until("output", "configurationDone");
  await assert.rejects(editor.frames(), /not stopped/);
  const [{id}] = (await editor.threadsRequest()).body.threads;
  assert.equal((await editor.until("stopped", "pause", {threadId: id})).reason, "pause");
  await editor.continueRequest({threadId: id});
  await Promise.all([editor.breakAt([{line: lineOf("spin")}]),
    editor.assertStoppedLocation("breakpoint", {line: lineOf("spin")})]);
  await editor.breakAt([]);
  await editor.continueRequest({threadId: id});
  await editor.until("terminated", "terminate");
  await editor.disconnectRequest();
  await editor.gone;
});

test("a breakpoint that is set during a long launch stops that launch", async (t) => {
  const editor = editorFor(t);
  await editor.prepare({args: ["spin", "1000000000"]});
  await editor.until("output", "configurationDone");
  await new Promise((resolve) => setTimeout(resolve, 50));
  await Promise.all([editor.breakAt([{line: lineOf("spin")}]),
    editor.assertStoppedLocation("breakpoint", {line: lineOf("spin")})]);
});

test("the program gets its arguments, options and input, and may print any bytes", async (t) => {
  const cwd = scratchFor(t);
  fs.writeFileSync(path.join(cwd, "in.txt"), "Content-Length: 2\r\n\r\n{}");
  const editor = editorFor(t);
  await editor.prepare({args: ["echo", "a b", "$HOME"], stdin: "in.txt", cwd,
    options: "--seed 7 --json 'my report.json'"});
  assert.equal((await editor.until("exited", "configurationDone")).exitCode, 3);
  assert.equal(editor.printed.stdout, "[a b][$HOME]Content-Length: 2\r\n\r\n{}");
  assert.match(editor.printed.stderr, /^bad \ufffd byte\n/);

  const again = {program, args: "flood", options: ["--seed", "7", "--json", "my report.json"], cwd};
  await editor.breakAt([{line: lineOf("first")}]);
  editor.printed.stdout = "";
  await editor.until("stopped", "restart", {arguments: again});
  assert.equal(editor.printed.stdout.replace("\u20ac".repeat(100000), "..."), "...before\n");
  await editor.breakAt([]);
  await editor.until("exited", "continue");
  assert.equal(JSON.parse(fs.readFileSync(path.join(cwd, "my report.json"), "utf8")).seed, 7);
});

test("restart compiles the file as it is now", async (t) => {
  const file = path.join(scratchFor(t), "a.cu");
  const save = (/** @type {string} */ value) => fs.writeFileSync(file,
    `__global__ void k() {\n  int x = ${value};\n  x++;\n}\nint main() { k<<<1, 1>>>(); }\n`);
  const editor = editorFor(t);
  save("1");
  await editor.hitBreakpoint({program: file}, {path: file, line: 3});
  save("oops");
  const terminated = editor.waitForEvent("terminated");
  await assert.rejects(editor.restartRequest({}), /does not compile.*a\.cu:2.*oops/);
  assert.match(editor.printed.stderr, /int x = oops/);
  await terminated;
  save("2");
  await editor.until("stopped", "restart", {});
  assert.equal(await editor.value("x"), "2");
});

test("a bad request is refused with its cause, and the next one is answered", async (t) => {
  const editor = editorFor(t);
  /** @type {[string, object, RegExp][]} */
  const mistakes = [
    ["dance", {}, /`dance`/],
    ["attach", {}, /launch/],
    ["next", {}, /no program/],
    ["restart", {}, /no program/],
    ["launch", {}, /`program`/],
    ["launch", {program: "a.out"}, /\.cu file/],
    ["launch", {program: "absent.cu"}, /absent\.cu/],
    ["launch", {program, args: [1]}, /`args`/],
    ["launch", {program, options: ["--wrong"]}, /--wrong/],
    ["launch", {program, options: "--help"}, /`options`/],
    ["launch", {program, options: "--gpu wrong"}, /wrong/],
    ["launch", {program, cwd: "absent"}, /folder absent/],
    ["launch", {program, stdin: "absent"}, /cannot read absent/],
    ["setBreakpoints", {}, /`source`/],
    ["setBreakpoints", {source: {path: program}, breakpoints: [{line: -1}]}, /`line`/],
    ["setBreakpoints", {source: {path: program}, lines: Array(501).fill(1)}, /more than 500/],
  ];
  for (const [command, parameters, cause] of mistakes) {
    await assert.rejects(editor.send(command, parameters), cause);
  }
});

test("a malformed message is refused, and the next one is answered", async (t) => {
  const editor = editorFor(t);
  let heard = "";
  editor.adapter.stdout.on("data", (bytes) => heard += bytes);
  const framed = (/** @type {string} */ body) => `Content-Length: ${body.length}\r\n\r\n${body}`;
  const deep = "[".repeat(400000) + "]".repeat(400000);
  /** @type {[string, RegExp][]} */
  const mistakes = [
    ["Hello: there\r\n\r\n", /no Content-Length/],
    ["Content-Length: -1\r\n\r\n", /must be from 1/],
    ["Content-Length: 99999999999999999999999\r\n\r\n{}", /must be from 1/],
    [framed(" ".repeat(2 << 20)), /must be from 1/],
    [framed("{"), /not a JSON object/],
    [framed("{}"), /not a request/],
    [framed(`{"type": "request", "command": "launch", "arguments": {"args": ${deep}}}`), /nested/],
  ];
  for (const [bytes, cause] of mistakes) {
    heard = "";
    editor.adapter.stdin.write(bytes);
    assert.deepEqual((await editor.threadsRequest()).body.threads, []);
    assert.match(heard, cause);
  }
});
