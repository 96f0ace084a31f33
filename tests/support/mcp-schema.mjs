// The official clients check each message against their own schemas. With MCP_SCHEMA set to the
// `schema` folder of the specification's repository, each is also checked against its JSON Schema.
import assert from 'node:assert/strict';
import fs from 'node:fs';

const validators = new Map();
const resultTypes = { 'tools/list': 'ListToolsResult', 'tools/call': 'CallToolResult' };

async function loadValidator(revision) {
  const { default: Ajv } = await import('ajv/dist/2020.js');
  const file = `${process.env.MCP_SCHEMA}/${revision}/schema.json`;
  const ajv = new Ajv({ strict: false, validateFormats: false });
  return ajv.addSchema(JSON.parse(fs.readFileSync(file, 'utf8')), 'mcp');
}

/** Watches a connected transport. Resolves to a function that fails if any message was wrong. */
export async function checkMessages(transport, era) {
  if (!process.env.MCP_SCHEMA) return () => {};
  const revision = era === 'modern' ? '2026-07-28' : '2025-11-25';
  if (!validators.has(revision)) validators.set(revision, loadValidator(revision));
  const ajv = await validators.get(revision);
  const faults = [];
  const check = (type, value) => {
    if (!ajv.validate(`mcp#/$defs/${type}`, value)) faults.push(`${type}: ${ajv.errorsText()}`);
  };

  const methods = new Map();
  const { send, onmessage } = transport;
  transport.send = (message, ...more) => {
    methods.set(message.id, message.method);
    return send.call(transport, message, ...more);
  };
  transport.onmessage = (message, ...more) => {
    check('JSONRPCMessage', message);
    const type = message.result && resultTypes[methods.get(message.id)];
    if (type) check(type, message.result);
    onmessage(message, ...more);
  };
  return () => assert.deepEqual(faults, []);
}
