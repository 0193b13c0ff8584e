// bench.cjs SERIAL [SCREENS]: measure cd-mcp beside its peers, and print NAME=VALUE lines.
"use strict";
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { encode } = require("gpt-tokenizer/encoding/o200k_base");
const { Server, addNote, textOf } = require("./client.cjs");

const PEERS = path.resolve("build/npm/mcp-peers/node_modules");
const MOBILE_MCP = `${PEERS}/@mobilenext/mobile-mcp/lib`;
const SERVERS = {
    ours: ["cd-mcp"],
    mobile: [process.execPath, `${MOBILE_MCP}/index.js`],
    agent: [process.execPath, `${PEERS}/agent-device/bin/agent-device.mjs`, "mcp"],
};
const [serial, screens] = process.argv.slice(2);

/** @param {string} name @param {number} value */
const report = (name, value) => console.log(`${name}=${value}`);
/** @param {string} text */
const tokens = (text) => encode(text, { disallowedSpecial: new Set() }).length;
/** @param {number[]} values */
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

/** @param {string[]} argv */
async function start(argv) {
    const server = new Server(argv, "2025-06-18");
    await server.greet();
    return server;
}

/** From spawning the server to its list of tools. @param {string} name @param {string[]} argv */
async function listTools(name, argv) {
    const times = [], sizes = [];
    for (let run = 0; run < 11; run++) {
        const began = performance.now();
        const server = await start(argv);
        const { result } = await server.request("tools/list");
        times.push(performance.now() - began);
        const status = fs.readFileSync(`/proc/${server.child.pid}/status`, "utf8");
        sizes.push(Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]) / 1024);
        if (!run) report(`${name}_list_tokens`, tokens(JSON.stringify(result)));
        await server.close("SIGTERM");
    }
    report(`${name}_list_ms`, median(times));
    report(`${name}_list_mb`, median(sizes));
}

/** @param {"ours"|"mobile"} name @param {string} tool @param {object} args */
async function readScreen(name, tool, args) {
    const server = await start(SERVERS[name]);
    const times = [];
    for (let run = 0; run < 300; run++) {
        const began = performance.now();
        const text = textOf(await server.call(tool, args));
        times.push(performance.now() - began);
        if (!text.includes("Send")) throw new Error(`${name} did not read the screen: ${text}`);
    }
    await server.close("SIGTERM");
    report(`${name}_screen_ms`, median(times.slice(100)));
}

/** Calls and replies both count. @param {InstanceType<typeof Server>} server */
async function taskTokens(server) {
    let total = 0;
    await addNote(async (name, args) => {
        const result = await server.call(name, args);
        total += tokens(JSON.stringify({ name, arguments: args })) + tokens(textOf(result));
        return result;
    }, "Buy oat milk");
    report("task_tokens", total);
}

/** mobile-mcp's own reader and formatter get each saved dump. @param {InstanceType<typeof Server>} server */
async function screenTokens(server) {
    const { AndroidRobot } = require(`${MOBILE_MCP}/android.js`);
    const { formatElements } = require(`${MOBILE_MCP}/format-elements.js`);
    const files = fs.readdirSync(screens, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".xml"));
    let ours = 0, theirs = 0;
    for (const file of files.map((name) => path.join(screens, name))) {
        const robot = new AndroidRobot(serial);
        robot.getUiAutomatorDump = async () => fs.readFileSync(file, "utf8");
        theirs += tokens(formatElements(await robot.getElementsOnScreen(), "text"));
        ours += tokens(textOf(await server.call("screen", { from: file })));
    }
    report("screen_count", files.length);
    report("ours_screen_tokens", ours);
    report("mobile_screen_tokens", theirs);
}

async function main() {
    for (const [name, argv] of Object.entries(SERVERS)) await listTools(name, argv);
    const server = await start(SERVERS.ours);
    await taskTokens(server);
    if (screens) await screenTokens(server);
    await server.close();
    await readScreen("ours", "screen", { serial });
    // Android has one UiAutomation, and the peer's `uiautomator dump` needs it.
    execFileSync("cd-helper", [serial, "release"]);
    await readScreen("mobile", "mobile_list_elements_on_screen", { device: serial });
}

main();
