/* Forward-secure signatures for C, and for any language that can call it.
 *
 * A key moves through periods 0, 1, 2, ... and cannot go back, so whoever steals it cannot sign for an
 * earlier period. He can sign for later ones, so a verifier says which periods it accepts.
 *
 * Public keys and signatures are text that ends in a NUL. They are the files of the ratchetlog-sign program.
 * One thread at a time may use a key; all else is safe from any thread.
 */
#ifndef RATCHETLOG_SIGN_SIGN_H
#define RATCHETLOG_SIGN_SIGN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the functions that return an int give. Later releases may add failures, so compare with OK. */
enum ratchetlog_sign_status {
  RATCHETLOG_SIGN_OK = 0,
  RATCHETLOG_SIGN_BAD_SIGNATURE = 1, /* It is not this key's signature on this message. */
  RATCHETLOG_SIGN_WRONG_PERIOD = 2,  /* It is, but from a period that was not accepted. */
  RATCHETLOG_SIGN_FAILED = 3,        /* Any other cause, such as a null argument or an unknown scheme. */
  RATCHETLOG_SIGN_FILE_ERROR = 4,    /* A file could not be made, read or written. */
  RATCHETLOG_SIGN_IN_USE = 5,        /* The key is open elsewhere, or was opened before a fork(). */
  RATCHETLOG_SIGN_PASSPHRASE = 6,    /* The passphrase is wrong, missing or empty, or the key has none. */
  RATCHETLOG_SIGN_DAMAGED = 7,       /* That is not a key, or not all of one. */
  RATCHETLOG_SIGN_NEWER_FORMAT = 8,  /* A later release wrote it. */
  RATCHETLOG_SIGN_SPENT = 9          /* The period has no signature left, or the key no period. */
};

/* As `last_period`, it accepts every period from `first_period` on. */
#define RATCHETLOG_SIGN_LAST_PERIOD UINT64_MAX

typedef struct ratchetlog_sign_key ratchetlog_sign_key; /* NOLINT(modernize-use-using) */

/* The library's release, such as "1.1.0". */
const char* ratchetlog_sign_version(void);

/* One line on this thread's latest failure. It is valid until the next one. */
const char* ratchetlog_sign_error(void);

/* Runs and tests the code in a shared object (see plugin.h), and adds its scheme for the whole process. */
int ratchetlog_sign_load_plugin(const char* path);

/* Makes a key in period 0 from the system's randomness. `scheme` is a SPEC, or NULL for "mmm(ed25519)".
 * The key is only in memory until it is saved. On failure *key is NULL. */
int ratchetlog_sign_generate(const char* scheme, ratchetlog_sign_key** key);

/* Gives the key its file, which must not exist, and PATH.next beside it. From then on every call that changes
 * the key saves it before it returns, in an order that no crash can spoil, and erases what was there.
 *
 * The file is encrypted unless `passphrase` is NULL. A key has one file for good, as two copies could use a
 * one-time key twice: saving it again to that path changes the passphrase, and another path is refused. */
int ratchetlog_sign_save(ratchetlog_sign_key* key, const char* path, const void* passphrase,
                         size_t passphrase_size);

/* Opens a saved key, and locks its file until the key is freed. On failure *key is NULL. */
int ratchetlog_sign_load(const char* path, const void* passphrase, size_t passphrase_size,
                         ratchetlog_sign_key** key);

/* Wipes the key from memory and unlocks its file. NULL is allowed. */
void ratchetlog_sign_free(ratchetlog_sign_key* key);

/* Signs in the current period. *signature belongs to the key, and is valid until it signs again or is freed.
 * A one-time key is saved as spent first. On failure *signature is NULL. */
int ratchetlog_sign_sign(ratchetlog_sign_key* key, const void* message, size_t message_size,
                         const char** signature);

/* Moves to the next period and erases the old key, on the disk too. After the last period no secret is left.
 * If the file cannot be written, the key signs nothing until it can; calling this again completes the move.
 */
int ratchetlog_sign_update(ratchetlog_sign_key* key);

/* The same, to any period that is not before the current one. */
int ratchetlog_sign_update_to(ratchetlog_sign_key* key, uint64_t period);

/* RATCHETLOG_SIGN_OK, which is 0, only for a valid signature from first_period to last_period, inclusive.
 * With OK or WRONG_PERIOD, *period is the signature's. `period` may be NULL. */
int ratchetlog_sign_verify(const char* public_key, const void* message, size_t message_size,
                           const char* signature, uint64_t first_period, uint64_t last_period,
                           uint64_t* period);

/* Valid until the key is freed. For a null key, this gives NULL and the three below give 0. */
const char* ratchetlog_sign_public_key(const ratchetlog_sign_key* key);

/* The current period, and how many the scheme has. */
uint64_t ratchetlog_sign_period(const ratchetlog_sign_key* key);
uint64_t ratchetlog_sign_periods(const ratchetlog_sign_key* key);

/* In this period; UINT64_MAX unless the scheme has one-time keys. */
uint64_t ratchetlog_sign_signatures_left(const ratchetlog_sign_key* key);

#ifdef __cplusplus
}
#endif

#endif
