// Takes the files that are dropped or chosen, and shows the result.

import { byId, element, foreignText } from "../common/elements.js";
import { CannotCheck, hexOf, Refusal, sha256 } from "./bytes.js";
import { checkEvidence } from "./check.js";
import { countRecords, isEvidence, readEvidence } from "./evidence.js";
import { identified, readKeyFile } from "./keys.js";
import { provedResult, verdictBox } from "./result.js";
import { hasTitle, tidyLines } from "./saved_text.js";

const LARGEST_FILE = 64 << 20;

/** @type {{name: string, hash: string, lines: string[]} | null} */
let evidenceFile = null;
/** @type {Map<string, import("./keys.js").Key & {fileName: string}>} */
const trustedKeys = new Map();

// Each step waits for the one before, so that a slow check cannot show its result beside newer files.
let lastStep = Promise.resolve();

const resultArea = byId("result", HTMLElement);
const chooser = byId("chooser", HTMLInputElement);

/** @param {import("../common/elements.js").Child[]} parts */
function showResult(...parts) {
  resultArea.replaceChildren(element("div", {}, ...parts));
}

/** @param {string} kind @param {string} name @param {string} label @param {string} hash */
function fileRow(kind, name, label, hash) {
  const details = [foreignText(name), element("br"), `${label} `, element("code", {}, hash)];
  return element("div", {}, element("dt", {}, kind), element("dd", {}, ...details));
}

function showFiles() {
  const rows = [...trustedKeys.values()].map((key) =>
    fileRow("Public key", `${key.fileName}, of ${key.name}`, "Fingerprint", key.identity),
  );
  if (evidenceFile) rows.unshift(fileRow("Evidence", evidenceFile.name, "SHA-256", evidenceFile.hash));
  byId("files", HTMLElement).replaceChildren(...rows);
}

/** @param {File} file */
async function takeFile(file) {
  if (file.size > LARGEST_FILE) throw new CannotCheck("It is larger than any bundle. Is it the right file?");
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (new TextDecoder().decode(bytes.subarray(0, 32)).startsWith("ratchetlog secret key")) {
    throw new CannotCheck("This is a secret key. Give the public one.");
  }
  const lines = tidyLines(bytes);
  // Evidence goes first, so that a key which comes inside it is never trusted.
  if (isEvidence(lines)) {
    evidenceFile = { name: file.name, hash: hexOf(await sha256(bytes)), lines };
    return;
  }
  if (!hasTitle(lines, "public key")) throw new CannotCheck("It is not a bundle, a proof or a public key.");
  try {
    const key = await identified(readKeyFile(`${lines.join("\n")}\n`));
    trustedKeys.set(key.identity, { ...key, fileName: file.name });
  } catch {
    throw new CannotCheck("This public key is damaged, or has other text around it.");
  }
}

async function checkFiles() {
  if (!evidenceFile || trustedKeys.size === 0) {
    const [headline, words] = evidenceFile
      ? [
          "Now add the log's public key",
          "Get it from the log's keeper, or from where it was published. Do not take one that came with the evidence.",
        ]
      : ["Now add a bundle or a proof", "The commands “ratchetlog bundle” and “ratchetlog prove” make them."];
    return showResult(verdictBox("waiting", headline, words));
  }
  const progress = element("progress", { "aria-label": "Records checked" });
  showResult(verdictBox("waiting", "Checking", progress));
  const evidence = readEvidence(evidenceFile.lines);
  progress.max = countRecords(evidence);
  const logs = await checkEvidence(evidence, [...trustedKeys.values()], () => {
    progress.value += 1;
  });
  showResult(...provedResult(logs, evidence.note, [...trustedKeys.values()]));
}

/** @param {unknown} error @param {string} fileName */
function showFailure(error, fileName) {
  const cause = foreignText(error instanceof Error ? error.message : String(error));
  showResult(
    error instanceof Refusal
      ? verdictBox(
          "refused",
          "This proves nothing",
          "The evidence does not hold under this key, because ",
          cause,
          ". Either it was changed or damaged, or this is not its log's key.",
        )
      : verdictBox("unchecked", "Nothing was checked", foreignText(fileName), ": ", cause),
  );
}

/** @param {File[]} files */
async function addFiles(files) {
  let current = "";
  try {
    if (!crypto.subtle)
      throw new CannotCheck("Open this page from a file or over HTTPS, so that it may use cryptography.");
    let evidenceFiles = 0;
    for (const file of files) {
      const before = evidenceFile;
      current = file.name;
      await takeFile(file);
      if (evidenceFile !== before && ++evidenceFiles > 1)
        throw new CannotCheck("Give one bundle or proof at a time.");
    }
    showFiles();
    current = evidenceFile?.name ?? "";
    await checkFiles();
  } catch (error) {
    showFiles();
    showFailure(error, current);
  }
}

/** @param {() => Promise<void>} step */
function inTurn(step) {
  resultArea.setAttribute("aria-busy", "true");
  const mine = lastStep.then(step).then(() => {
    if (lastStep === mine) resultArea.setAttribute("aria-busy", "false");
  });
  lastStep = mine;
}

/** @param {FileList | null | undefined} list */
function receive(list) {
  const files = [...(list ?? [])];
  if (files.length > 0) inTurn(() => addFiles(files));
}

chooser.addEventListener("change", () => {
  receive(chooser.files);
  chooser.value = "";
});
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  receive(event.dataTransfer?.files);
});
byId("print", HTMLButtonElement).addEventListener("click", () => window.print());
byId("reset", HTMLButtonElement).addEventListener("click", () =>
  inTurn(async () => {
    evidenceFile = null;
    trustedKeys.clear();
    showFiles();
    showResult();
  }),
);
