/* The C interface of a plugin: a shared object that adds one signature scheme.
 *
 * An ordinary scheme has one period, and becomes forward-secure inside a construction such as mmm(NAME).
 * The library owns the state: flat bytes in locked memory, which it saves and restores as they are. So
 * keep no pointer in it, and no secret anywhere else. Any thread may call the functions, with its own
 * state. Buffers have exactly the declared sizes and no particular alignment.
 *
 * Loading a plugin tries it with a few throwaway keys, and refuses one that breaks these rules.
 */
#ifndef RATCHETLOG_SIGN_PLUGIN_H
#define RATCHETLOG_SIGN_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RATCHETLOG_SIGN_PLUGIN_VERSION 1

/* Every function returns 1 for success, or for a valid signature. Anything else is failure. */
struct ratchetlog_sign_scheme {
  uint32_t version; /* RATCHETLOG_SIGN_PLUGIN_VERSION */
  uint32_t security_bits;
  const char* name; /* A lower-case letter, then up to 31 more, digits or hyphens. */
  uint64_t periods;
  uint64_t signatures_per_period; /* 0 for any number. Only with a limit may sign() change the state. */
  size_t public_key_size;
  size_t signature_size;
  size_t state_size;

  /* Must depend on the 32-byte seed alone: constructions generate a key again when its turn comes. */
  int (*generate)(const uint8_t* seed, uint8_t* state, uint8_t* public_key);

  /* `index` counts the period's earlier signatures if they are limited, and is 0 otherwise.
   * Period and index alone must choose a one-time key: update() may run on a copy that has signed less.
   * The same one-time key and message must give the same signature. */
  int (*sign)(uint8_t* state, uint64_t period, uint64_t index, const uint8_t* message, size_t message_size,
              uint8_t* signature);

  /* Moves from period - 1 to period, erasing the old secret. May be null if there is one period. */
  int (*update)(uint8_t* state, uint64_t period);

  /* The period is in range. The key and the signature may be hostile. */
  int (*verify)(const uint8_t* public_key, uint64_t period, const uint8_t* message, size_t message_size,
                const uint8_t* signature);
};

/* The one symbol that a plugin exports. The result must stay valid for good. */
__attribute__((visibility("default"))) const struct ratchetlog_sign_scheme* ratchetlog_sign_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
