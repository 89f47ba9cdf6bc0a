// Usage: node foundry-check.mjs MODULE_FOLDER UNPACKED_FOLDER
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [module, unpacked] = process.argv.slice(2);
const read = (file) => JSON.parse(readFileSync(file, "utf8"));
const byId = (tables) => Object.fromEntries(tables.map((table) => [table._id, table]));
const tablesIn = (folder) => byId(readdirSync(folder).map((name) => read(join(folder, name))));

const manifest = read(join(module, "module.json"));
const [pack] = manifest.packs;
const tables = tablesIn(join(module, "tables"));
assert.ok(existsSync(join(module, pack.path, "CURRENT")), "the compendium is where the manifest says");
assert.deepEqual(tablesIn(unpacked), tables);

const links = Object.values(tables).flatMap((table) => table.results.flatMap((row) => row.documentUuid ?? []));
const addresses = Object.keys(tables).map((id) => `Compendium.${manifest.id}.${pack.name}.RollTable.${id}`);
assert.ok(links.length > 0);
assert.deepEqual(links.filter((link) => !addresses.includes(link)), []);

// The module's script, against a stand-in for the few parts of Foundry that it calls.
const created = [];
const compendium = {
  collection: `${manifest.id}.${pack.name}`,
  locked: true,
  getIndex: async () => new Set(created.map((table) => table._id)),
  configure: async (settings) => Object.assign(compendium, settings),
};
let whenReady;
Object.assign(globalThis, {
  Hooks: { once: (_, callback) => (whenReady = callback) },
  fetch: async (address) => ({ json: async () => read(address) }),
  game: {
    users: { activeGM: { isSelf: true } },
    packs: new Map([[compendium.collection, compendium]]),
    modules: new Map([[manifest.id, manifest]]),
  },
  RollTable: {
    async createDocuments(data, options) {
      assert.deepEqual([options, compendium.locked], [{ pack: compendium.collection, keepId: true }, false]);
      created.push(...data);
    },
  },
});
await import(pathToFileURL(resolve(module, manifest.esmodules[0])));
await whenReady();
await whenReady();
assert.deepEqual([byId(created), created.length, compendium.locked], [tables, addresses.length, true]);

console.log(`${addresses.length} tables and ${links.length} links came through.`);
