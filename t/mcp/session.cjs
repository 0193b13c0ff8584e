// session.cjs sdk APK NOTE | revisions: drive cd-mcp and print what each check found.
// With MCP_SCHEMAS set to a folder of the official schemas, every message is validated.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { LATEST_PROTOCOL_VERSION } = require("@modelcontextprotocol/sdk/types.js");
const { Ajv } = require("ajv");
const { Ajv2020 } = require("ajv/dist/2020");
const { STATELESS, Server, addNote, textOf } = require("./client.cjs");

/** @type {Record<string, string>} */
const RESULTS = {
    "initialize": "InitializeResult",
    "server/discover": "DiscoverResult",
    "tools/list": "ListToolsResult",
    "tools/call": "CallToolResult",
};
let validated = 0;

/** @param {string} revision @returns {(method: string, message: any) => void} */
function validator(revision) {
    if (!process.env.MCP_SCHEMAS) return () => {};
    const schema = JSON.parse(fs.readFileSync(`${process.env.MCP_SCHEMAS}/${revision}/schema.json`, "utf8"));
    const ajv = new (schema.$defs ? Ajv2020 : Ajv)({ strict: false, validateFormats: false });
    ajv.addSchema(schema, "mcp");
    /** @param {string} name @param {unknown} value */
    const check = (name, value) => assert.ok(
        ajv.validate(`mcp#/${schema.$defs ? "$defs" : "definitions"}/${name}`, value),
        `${revision} ${name}: ${ajv.errorsText()}`);
    return (method, message) => {
        check("JSONRPCMessage", message);
        if (message.result) check(RESULTS[method], message.result);
        if (message.method) check("ProgressNotification", message);
        validated++;
    };
}

/** @param {string} apk @param {string} note */
async function withOfficialClient(apk, note) {
    const env = /** @type {Record<string, string>} */ (process.env);
    const transport = new StdioClientTransport({ command: "cd-mcp", env });
    const client = new Client({ name: "test", version: "1" });
    const validate = validator(LATEST_PROTOCOL_VERSION);
    const send = transport.send.bind(transport);
    /** @type {Map<unknown, string>} */
    const methods = new Map();
    transport.send = (/** @type {any} */ message) => {
        methods.set(message.id, message.method);
        return send(message);
    };
    transport.onmessage = (/** @type {any} */ message) => validate(methods.get(message.id) ?? "", message);
    await client.connect(transport);

    /** @type {import("./client.cjs").Call} */
    const call = async (name, args) =>
        /** @type {any} */ (await client.callTool({ name, arguments: { ...args } }, undefined, { onprogress() {} }));
    console.log("tools", (await client.listTools()).tools.length);
    textOf(await call("up", {}));
    textOf(await call("command_run", { command: "install", arguments: { apk } }));
    await addNote(call, note);
    console.log("note confirmed");
    const image = (await call("shot", {})).content[1];
    console.log(image.mimeType, Buffer.from(image.data ?? "", "base64").subarray(0, 3).toString("hex"));
    await client.close();
}

async function inEveryRevision() {
    for (const revision of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", STATELESS]) {
        const server = new Server(["cd-mcp", "--all-tools"], revision, validator(revision));
        await server.greet();
        await server.request("tools/list");
        textOf(await server.call("screen", {}));
        assert.equal((await server.call("shot", {})).content[1].type, "image");
        assert.ok((await server.call("tap", { text: "No such thing" })).isError);
        assert.ok((await server.request("tools/call", { name: "nothing" })).error);
        await server.close();
    }
}

const [mode, apk, note] = process.argv.slice(2);
(mode === "sdk" ? withOfficialClient(apk, note) : inEveryRevision()).then(() => console.log("validated", validated));
