// The globals of flow scripts. `host` holds the engine's C functions, and the result is the
// function through which C evaluates a script.
/**
 * @typedef {object} Host
 * @property {(line: string) => void} log
 * @property {(request: string) => string} http JSON in, JSON out
 * @property {(kind: string, size: number) => string} fake
 * @property {(name: string, value: string) => void} consider masks the value if it is a secret
 */
/** @typedef {{method?: string, headers?: object, body?: unknown, multipartForm?: object}} Options */
(function (/** @type {Host} */ host) {
	/** @param {string} text */
	const json = (text) => JSON.parse(text);
	/** @param {number} x @param {number} y */
	const relativePoint = (x, y) => `${Math.ceil(x * 100)}%,${Math.ceil(y * 100)}%`;

	/** @param {unknown} value */
	function show(value) {
		const plain = Array.isArray(value) || value?.toString === Object.prototype.toString;
		try {
			return plain ? JSON.stringify(value) : String(value);
		} catch {
			return String(value);
		}
	}

	/** @param {unknown[]} values */
	const log = (...values) => host.log(values.map(show).join(' '));

	/** @param {string} method @param {string} url @param {Options} [options] */
	function send(method, url, options) {
		const parts = Object.entries(options?.multipartForm ?? {}).map(([name, part]) =>
			part?.filePath
				? { name, file: String(part.filePath), type: part.mediaType }
				: { name, value: show(part) });
		const answer = JSON.parse(host.http(JSON.stringify({
			method: String(method).toUpperCase(),
			url: String(url),
			headers: Object.entries(options?.headers ?? {}).map(([name, value]) => `${name}: ${value}`),
			body: options?.body == null ? undefined : show(options.body),
			parts,
		})));
		/** @type {Record<string, string>} */
		const headers = {};
		for (const line of answer.headers) {
			const colon = line.indexOf(':');
			const name = line.slice(0, colon).toLowerCase(), value = line.slice(colon + 1).trim();
			headers[name] = name in headers ? `${headers[name]},${value}` : value;
		}
		return { ...answer, headers, ok: answer.status >= 200 && answer.status < 300 };
	}

	/** @type {Record<string, (url: string, options?: Options) => object>} */
	const http = { request: (url, options) => send(options?.method ?? 'GET', url, options) };
	for (const method of ['get', 'post', 'put', 'delete'])
		http[method] = (url, options) => send(method, url, options);

	/** @param {string} kind @param {unknown} [first] @param {unknown} [second] */
	function fake(kind, first, second) {
		if (kind === 'number.numberBetween')
			return Number(first) + Math.floor(Math.random() * (Number(second) - Number(first)));
		return host.fake(kind, Number(first ?? 8));
	}

	/** @param {string} text @param {string} mark @param {string} kind */
	const fill = (text, mark, kind) => text.replaceAll(mark, () => host.fake(kind, 1));
	/** @type {Record<string | symbol, (...texts: string[]) => string>} */
	const direct = {
		numerify: (text) => fill(text, '#', 'number.digit'),
		letterify: (text) => fill(text, '?', 'lorem.characters'),
		bothify: (text) => direct.letterify(direct.numerify(text)),
		expression: (text) => text.replace(/#\{(\w)([\w.]+)([^}]*)\}/g, (_, initial, /** @type {string} */ rest, args) => {
			const kind = initial.toLowerCase() + rest.replace(/_(\w)/g, (_, c) => c.toUpperCase());
			const values = [...args.matchAll(/'([^']*)'/g)].map((match) => match[1]);
			return direct[kind]?.(...values) ?? String(fake(kind, ...values));
		}),
	};
	/** @param {string} name */
	const provider = (name) => new Proxy({}, {
		get: (_, method) => (/** @type {unknown[]} */ ...args) => fake(`${name}.${String(method)}`, ...args),
	});
	const faker = new Proxy(direct, {
		get: (_, name) => direct[name] ?? (() => provider(String(name))),
	});

	// Scripts keep secrets in `output`, under names that give them away. A text is looked at as it
	// is stored, so that a step does not pay for all earlier ones; an object can change later.
	/** @type {Map<string | symbol, object>} */
	const storedObjects = new Map();
	const output = new Proxy({}, {
		defineProperty(target, name, descriptor) {
			const { value } = descriptor;
			if (typeof value === 'string')
				host.consider(String(name), value);
			else if (value?.constructor === Object)
				storedObjects.set(name, value);
			return Reflect.defineProperty(target, name, descriptor);
		},
	});
	/** @type {{platform: string, copiedText?: string}} */
	const maestro = { platform: 'android' };
	const console = { log, info: log, warn: log, error: log, debug: log };
	for (const [name, value] of Object.entries({ json, relativePoint, http, faker, output, maestro, console }))
		Object.defineProperty(globalThis, name, { value, writable: true });

	// A name that nobody declared is undefined, which `${NAME || "default"}` relies on.
	Object.setPrototypeOf(globalThis, new Proxy(Object.prototype, { has: () => true }));

	/** @param {object} object @param {number} depth */
	function findSecrets(object, depth) {
		for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(object))) {
			if (typeof value === 'string')
				host.consider(name, value);
			else if (depth > 0 && value?.constructor === Object)
				findSecrets(value, depth - 1);
		}
	}

	// Made apart from this closure, so that a script sees none of the names above.
	const evaluate = new Function('"use strict"; return eval(arguments[0])');

	/** @type {Record<string, unknown>} */
	const globals = globalThis;

	let knownNames = 0;

	/**
	 * @param {string} source @param {object} variables @param {string | undefined} copiedText
	 * @param {number} secretNames how many names have been declared secret so far
	 */
	return (source, variables, copiedText, secretNames) => {
		if (secretNames !== knownNames)
			findSecrets(output, 2);
		knownNames = secretNames;
		for (const name of Object.keys(globalThis))
			delete globals[name];
		for (const [name, value] of Object.entries(variables))
			if (!Object.getOwnPropertyDescriptor(globalThis, name))
				globals[name] = value;
		if (copiedText !== undefined)
			maestro.copiedText = copiedText;
		try {
			return show(evaluate(source));
		} finally {
			for (const object of storedObjects.values())
				findSecrets(object, 1);
		}
	};
})
