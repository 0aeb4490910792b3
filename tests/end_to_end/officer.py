"""A redaction officer, who works with `ratchetlogctl officer`."""

from pathlib import Path

from harness import Log, run


class Officer:
    def __init__(self, folder: Path) -> None:
        self.key, self.public = folder / "officer.key", folder / "officer.pub"
        run("ratchetlogctl", "officer", "keygen", "--key", self.key, "--public", self.public)

    def order(self, log: Log, record: int | Path) -> Path:
        """The order to redact a record, given by its number or its proof."""
        proof = self._proof_of(log, record)
        order = proof.with_suffix(".order")
        order.write_text(run(*self._signing(log, proof)).stdout)
        return order

    def refusal(self, log: Log, record: int | Path) -> str:
        return run(*self._signing(log, self._proof_of(log, record)), exits=1).stderr

    def _proof_of(self, log: Log, record: int | Path) -> Path:
        if isinstance(record, Path):
            return record
        proof = self.key.with_name(f"{record}.proof")
        proof.write_text(run("ratchetlog", "prove", log.store, "--seq", record).stdout)
        return proof

    def _signing(self, log: Log, proof: Path) -> list[str]:
        options = ["--key", str(self.key), "--log-key", str(log.public_key), "--reason", "a password"]
        return ["ratchetlogctl", "officer", "sign", str(proof), *options]
