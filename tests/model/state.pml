/* What the writer, the thief and the verifier share: the store, the secrets, and what has been promised. */

#define MAX_SEALS 12
#define INTERVAL 1  /* From a closing seal to the deadline that it announces, in ticks of the clock. */
#define RETENTION 2 /* The least age of what may be pruned. */

/* A secret is a number, and a signature is the number of the key that made it.
   Step keys come in chains, one for each random seed. A seed gives the later keys of its chain, and no other.
   Two attempts at one seal name the two different keys of one step. */
#define NONE 0
#define CHAIN 32
#define THIEFS_KEY 255
#define derives(seed, key) (seed != NONE && seed / CHAIN == key / CHAIN && (seed == key || seed / 2 < key / 2))
#define step_after(key) (key / 2 * 2 + 2)

/* EVENTS is the batch that a start seals. MESSAGES is any other batch. */
mtype = { MESSAGES, EVENTS, CLOSING, STOP };

typedef Seal {
  unsigned period : 5; /* Also the period key that signed it. */
  unsigned pruned_before : 5;
  unsigned time : 3;
  bit discontinuity;
  bit absent;          /* Pruned or removed; only its number is left. */
  bit forged;          /* The thief signed it. */
  bit replayed;        /* The thief put an uncommitted seal here. */
  mtype kind;
  byte step_signer;    /* NONE if it has no step extension. */
  byte step_named;
  byte secret;         /* The period secret that opens its tail commitment. */
  byte tail_signer     /* The step key whose signature that opening is, if any. */
}

#define closes(seal) (seal.kind == CLOSING || seal.kind == STOP)
#define period_after(seal) (seal.period + closes(seal))

/* The store. Hashes link its seals, so whoever changes one must cut the log there and sign the rest anew. */
Seal seals[MAX_SEALS];
byte length;
byte synced_length;
byte copied_secret; /* What a clean stop leaves in the store. */
#define last seals[length - 1]

/* The latest seal that was signed, but whose commit failed or was lost in a power cut. It stays readable for
   good, and until the next synced write a crash can bring it back into the store. */
Seal uncommitted;
byte uncommitted_at;
bit may_come_back;

/* The secrets on the disk. */
byte period_key;
byte current_secret, next_secret; /* The two halves of log.db-tail. */
byte step_file, synced_step_file; /* secret.key.step, in the page cache and on the disk. */

/* What the verifier holds besides the first public key. */
byte fresh_period;      /* The first period of a fresh key, or 0, */
byte fresh_follows;     /* and the length of the log that it took over. */
Seal checkpoint;
byte checkpoint_length; /* 0 if there is none. */

byte clock;

/* The promises cover this many seals: those whose period key, or step key, should be gone by now. */
byte closed_length, stepped_length;

inline copy_seal(to, from) {
  to.kind = from.kind; to.period = from.period; to.time = from.time;
  to.step_signer = from.step_signer; to.step_named = from.step_named;
  to.secret = from.secret; to.tail_signer = from.tail_signer; to.pruned_before = from.pruned_before;
  to.discontinuity = from.discontinuity; to.absent = from.absent;
  to.forged = from.forged; to.replayed = from.replayed
}

hidden Seal blank;
hidden byte i;

inline cut_to(new_length) {
  do
  :: length > new_length -> copy_seal(last, blank); length--
  :: else -> break
  od;
  skip
}

/* What the seals that are present say of the log's end. */
hidden byte key_in_force;
hidden byte due; /* The deadline that the last closing seal announced, or NEVER. */
#define NEVER 255

inline read_end() {
  key_in_force = NONE;
  due = NEVER;
  for (i : 0 .. length - 1) {
    if :: !seals[i].absent && seals[i].step_signer != NONE -> key_in_force = seals[i].step_named :: else fi;
    if :: closes(seals[i]) -> due = (seals[i].kind == STOP -> NEVER : seals[i].time + INTERVAL) :: else fi
  }
  skip
}

inline print_seal(seal) {
  printm(seal.kind);
  printf(" of period %d at time %d, step key %d naming %d, secret %d signed by %d, pruned before %d\n",
         seal.period, seal.time, seal.step_signer, seal.step_named, seal.secret, seal.tail_signer,
         seal.pruned_before)
}
