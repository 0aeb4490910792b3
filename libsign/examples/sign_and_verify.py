"""libsign from Python, with only the standard library: python3 sign_and_verify.py example.key"""

import ctypes
import os
import sys
from ctypes import POINTER, byref, c_char_p, c_size_t, c_uint64, c_void_p

library = ctypes.CDLL("libratchetlog-sign.so.1")
for name, arguments in {
    "generate": [c_char_p, POINTER(c_void_p)],
    "save": [c_void_p, c_char_p, c_char_p, c_size_t],
    "load": [c_char_p, c_char_p, c_size_t, POINTER(c_void_p)],
    "sign": [c_void_p, c_char_p, c_size_t, POINTER(c_char_p)],
    "update": [c_void_p],
    "verify": [c_char_p, c_char_p, c_size_t, c_char_p, c_uint64, c_uint64, POINTER(c_uint64)],
    "public_key": [c_void_p],
    "free": [c_void_p],
}.items():
    getattr(library, f"ratchetlog_sign_{name}").argtypes = arguments
library.ratchetlog_sign_error.restype = c_char_p
library.ratchetlog_sign_public_key.restype = c_char_p
library.ratchetlog_sign_free.restype = None


def last_error() -> str:
    return os.fsdecode(library.ratchetlog_sign_error())


def check(status: int) -> None:
    if status != 0:
        sys.exit(last_error())


def sign(key: c_void_p, message: bytes) -> bytes:
    signature = c_char_p()
    check(library.ratchetlog_sign_sign(key, message, len(message), byref(signature)))
    return signature.value or b""


def verify(public_key: bytes, message: bytes, signature: bytes) -> str:
    """As a verifier would who has learnt that the key was stolen in period 1."""
    period = c_uint64()
    if library.ratchetlog_sign_verify(public_key, message, len(message), signature, 0, 0, byref(period)) == 0:
        return f"valid, from period {period.value}"
    return f"refused: {last_error()}"


def main(path: bytes) -> None:
    passphrase = b"only an example"
    message = b"the door was locked"
    key = c_void_p()

    check(library.ratchetlog_sign_generate(None, byref(key)))
    check(library.ratchetlog_sign_save(key, path, passphrase, len(passphrase)))
    public_key = library.ratchetlog_sign_public_key(key)
    print(verify(public_key, message, sign(key, message)))
    check(library.ratchetlog_sign_update(key))  # Period 0's key is now gone, from the file too.
    library.ratchetlog_sign_free(key)

    # Whoever gets the file and the passphrase now can sign only from period 1 on.
    check(library.ratchetlog_sign_load(path, passphrase, len(passphrase), byref(key)))
    print(verify(public_key, message, sign(key, message)))
    library.ratchetlog_sign_free(key)


if __name__ == "__main__":
    main(os.fsencode(sys.argv[1] if len(sys.argv) > 1 else "example.key"))
