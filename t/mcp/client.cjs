// A bare MCP client for the tests and the benchmark, and the task that both give an agent.
"use strict";
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { createInterface } = require("node:readline");

const STATELESS = "2026-07-28";

/** @typedef {{type: string, text?: string, data?: string, mimeType?: string}} Content */
/** @typedef {{content: Content[], isError?: boolean}} Result */
/** @typedef {(name: string, args: object) => Promise<Result>} Call */

class Server {
    /**
     * @param {string[]} argv
     * @param {string} revision
     * @param {(method: string, message: any) => void} [observe] sees each message from the server
     */
    constructor(argv, revision, observe = () => {}) {
        this.revision = revision;
        this.lastId = 0;
        /** @type {Map<number, {method: string, resolve: (message: any) => void}>} */
        this.waiting = new Map();
        this.child = spawn(argv[0], argv.slice(1), { stdio: ["pipe", "pipe", "ignore"] });
        createInterface({ input: this.child.stdout }).on("line", (line) => {
            const message = JSON.parse(line);
            const request = this.waiting.get(message.id);
            observe(request ? request.method : message.method, message);
            request?.resolve(message);
        });
    }

    /** @param {object} message */
    send(message) {
        this.child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
    }

    /** @param {string} method @param {object} [params] @returns {Promise<any>} the whole reply */
    request(method, params = {}) {
        const id = ++this.lastId;
        const _meta = {
            progressToken: id,
            ...(this.revision === STATELESS && {
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientCapabilities": {},
            }),
        };
        this.send({ id, method, params: { ...params, _meta } });
        return new Promise((resolve) => this.waiting.set(id, { method, resolve }));
    }

    async greet() {
        if (this.revision === STATELESS) return this.request("server/discover");
        const reply = await this.request("initialize", {
            protocolVersion: this.revision,
            capabilities: {},
            clientInfo: { name: "test", version: "1" },
        });
        this.send({ method: "notifications/initialized" });
        return reply;
    }

    /** @type {Call} */
    call = async (name, args) => (await this.request("tools/call", { name, arguments: args })).result;

    /** @param {NodeJS.Signals} [signal] */
    async close(signal) {
        this.child.stdin.end();
        if (signal) this.child.kill(signal);
        await once(this.child, "exit");
    }
}

/** The text of a result that must be a success. @param {Result} result */
function textOf(result) {
    const text = result.content[0].text ?? "";
    if (result.isError) throw new Error(text);
    return text;
}

/**
 * Add a note and confirm it, going only by what the replies say.
 * @param {Call} call @param {string} note
 */
async function addNote(call, note) {
    const screen = textOf(await call("launch", { app: "dev.crewdeck.notes" }));
    const field = /\[(\d+)\] edit/.exec(screen)?.[1];
    const send = /\[(\d+)\] btn "Send"/.exec(screen)?.[1];
    if (!field || !send) throw new Error(`no field or no button in:\n${screen}`);
    textOf(await call("type", { text: note, into: field }));
    textOf(await call("tap", { target: [send] }));
    textOf(await call("assert", { id: "note", value: note }));
}

module.exports = { STATELESS, Server, addNote, textOf };
