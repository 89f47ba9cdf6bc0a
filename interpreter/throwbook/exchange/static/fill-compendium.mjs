// Puts this module's tables into its compendium, with the ids that their links go by.

const moduleId = decodeURIComponent(new URL(import.meta.url).pathname.split("/").at(-2));

async function read(file) {
  const response = await fetch(new URL(file, import.meta.url));
  return response.json();
}

Hooks.once("ready", async () => {
  if (!game.users.activeGM?.isSelf) return;
  const pack = game.packs.get(`${moduleId}.tables`);
  const index = await pack.getIndex();
  const files = Object.entries(game.modules.get(moduleId).flags.throwbook.files);
  const missing = files.filter(([id]) => !index.has(id));
  if (!missing.length) return;

  const tables = await Promise.all(missing.map(([, file]) => read(file)));
  const { locked } = pack;
  await pack.configure({ locked: false });
  try {
    await RollTable.createDocuments(tables, { pack: pack.collection, keepId: true });
  } finally {
    await pack.configure({ locked });
  }
});
