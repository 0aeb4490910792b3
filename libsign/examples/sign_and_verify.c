/* cc -std=c99 sign_and_verify.c $(pkg-config --cflags --libs ratchetlog-sign)
 * ./a.out example.key
 */
#include <inttypes.h>
#include <ratchetlog/sign/sign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(int status) {
  if (status == RATCHETLOG_SIGN_OK) return;
  fprintf(stderr, "%s\n", ratchetlog_sign_error());
  exit(2);
}

/* As a verifier would who has learnt that the key was stolen in period 1. */
static void verify(const char* public_key, const char* message, const char* signature) {
  uint64_t period = 0;
  if (ratchetlog_sign_verify(public_key, message, strlen(message), signature, 0, 0, &period) ==
      RATCHETLOG_SIGN_OK) {
    printf("valid, from period %" PRIu64 "\n", period);
  } else {
    printf("refused: %s\n", ratchetlog_sign_error());
  }
}

int main(int argc, char** argv) {
  const char* path = argc > 1 ? argv[1] : "example.key";
  const char* passphrase = "only an example";
  const char* message = "the door was locked";
  const char* signature = NULL;
  ratchetlog_sign_key* key = NULL;

  check(ratchetlog_sign_generate(NULL, &key));
  check(ratchetlog_sign_save(key, path, passphrase, strlen(passphrase)));
  check(ratchetlog_sign_sign(key, message, strlen(message), &signature));
  verify(ratchetlog_sign_public_key(key), message, signature);
  check(ratchetlog_sign_update(key)); /* Period 0's key is now gone, from the file too. */
  ratchetlog_sign_free(key);

  /* Whoever gets the file and the passphrase now can sign only from period 1 on. */
  check(ratchetlog_sign_load(path, passphrase, strlen(passphrase), &key));
  check(ratchetlog_sign_sign(key, message, strlen(message), &signature));
  verify(ratchetlog_sign_public_key(key), message, signature);
  ratchetlog_sign_free(key);
  return 0;
}
