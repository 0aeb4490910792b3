/* The daemon. A fault or a theft can come between any two of the steps that `writer`, at the end, lists. */

mtype:phase = { DOWN, HEAL, READY, WRITE, SYNC, RATCHET, INSTALL_KEY, WIPE_SECRET };
mtype:phase phase = DOWN;

/* The daemon's memory. It holds no secret that is older than the disk's. */
Seal draft;
byte seed;
byte announced_at;   /* The time of the last closing seal. */
bit has_step_keys;   /* 0 in release 1.0.0. */
bit owes_event;      /* A start seals an event, */
byte owed_closings;  /* and closes periods before it takes a message. */

byte chains;         /* How many random seeds there have been. */
byte written_length; /* What stepped_length will be once the step file is synced. */

/* A new secret differs from that of an uncommitted seal. */
#define new_secret(period) (2 * period + 2 + (uncommitted.secret == 2 * period + 2))
#define is_fresh_start (period_key == fresh_period && length == fresh_follows)
#define has_room (length < max_seals)
#define is_started (!owes_event && owed_closings == 0)
#define is_past_deadline (clock > announced_at + INTERVAL)
#define may_seal (phase == READY && has_room)

/* What `init` leaves: a stopped log. */
inline create_log() {
  seals[0].kind = STOP;
  seals[0].secret = new_secret(0);
  length = 1; synced_length = 1; closed_length = 1;
  current_secret = last.secret; copied_secret = last.secret;
  period_key = 1
}

inline settle_store() { synced_length = length; may_come_back = 0 }

inline sync_step_file() {
  if :: on(SYNC_STEP_FILE) -> synced_step_file = step_file :: else fi;
  stepped_length = written_length
}

/* A start reads the store and the secrets. If no crash explains them, it has to seal a discontinuity. */
inline start(with_step_keys) {
  printf("start, with step keys: %d\n", with_step_keys);
  has_step_keys = with_step_keys;
  read_end();
  promise(HONEST_LOG_PASSES, period_key <= period_after(last) || period_key == fresh_period);
  promise(HONEST_LOG_PASSES, last.secret == current_secret || last.secret == next_secret);
  if
  :: has_step_keys && key_in_force != NONE && !is_fresh_start ->
    promise(HONEST_LOG_PASSES,
            (on(RATCHET_AT_START) -> derives(step_file, key_in_force) : step_file == key_in_force));
    reach(STEP_FILE_BEHIND, step_after(step_after(step_file)) <= key_in_force);
    seed = key_in_force
  :: else
  fi;
  if :: on(SETTLE_AT_START) -> settle_store() :: else fi;
  owes_event = 1;
  owed_closings = (on(CLOSE_AT_START) -> 1 + (last.kind != STOP && on(CLOSE_TWICE_AFTER_CRASH)) : 0);
  phase = HEAL
}

/* Finishes a key update that was cut short, and makes a seed if no step key is in force. */
inline heal() {
  if :: period_key < period_after(last) -> period_key = period_after(last) :: else fi;
  current_secret = last.secret; next_secret = NONE;
  if :: on(ERASE_COPIED_SECRET) -> copied_secret = NONE :: else fi;
  if
  :: has_step_keys && seed == NONE ->
    chains++; seed = chains * CHAIN; step_file = seed;
    if :: on(SYNC_NEW_SEED) -> synced_step_file = seed :: else fi
  :: has_step_keys && seed != NONE -> step_file = seed; written_length = length
  :: else
  fi;
  phase = READY
}

/* A second attempt at a closing seal keeps the first one's secret, so that cannot be a new signature. */
inline sign(what) {
  draft.kind = what; draft.period = period_key; draft.time = clock;
  draft.pruned_before = last.pruned_before;
  if
  :: !has_step_keys
  :: has_step_keys && what == CLOSING && closes(last) && (next_secret == NONE || !on(KEEP_SECRET_FOR_RETRY)) ->
    draft.tail_signer = seed
  :: else ->
    draft.step_signer = seed;
    draft.step_named = step_after(seed);
    if
    :: on(DERIVE_KEY_FROM_TAIL) && draft.step_named == uncommitted.step_named -> draft.step_named++
    :: else
    fi;
    if :: what == STOP && on(STOP_NAMES_NO_KEY) -> draft.step_named = NONE :: else fi
  fi;
  if
  :: closes(draft) ->
    draft.secret = (next_secret != NONE && draft.tail_signer == NONE -> next_secret : new_secret(period_key));
    if :: on(SAVE_SECRET_BEFORE_COMMIT) -> next_secret = draft.secret :: else fi;
    if :: !on(COMMIT_BEFORE_KEY_UPDATE) -> period_key++ :: else fi
  :: else -> draft.secret = current_secret
  fi;
  if :: !on(COMMIT_BEFORE_RATCHET) && draft.step_signer != NONE -> step_file = draft.step_named :: else fi;
  phase = WRITE
}

inline write() {
  printf("commit "); print_seal(draft);
  copy_seal(seals[length], draft);
  length++;
  copy_seal(draft, blank);
  if :: last.kind == STOP -> copied_secret = last.secret :: else fi;
  phase = SYNC
}

inline fail_commit() {
  printf("failed commit of "); print_seal(draft);
  copy_seal(uncommitted, draft);
  uncommitted_at = length; may_come_back = 1;
  copy_seal(draft, blank);
  if
  :: uncommitted.kind == STOP -> go_down()
  :: else -> phase = READY
  fi
}

/* No batch follows a failed closing seal while the secret that would prove that seal is still there. */
#define has_unused_secret (next_secret != NONE && on(ERASE_UNUSED_SECRET))

inline erase_unused_secret() {
  if :: on(SETTLE_BEFORE_ERASING_SECRET) -> settle_store() :: else fi;
  next_secret = NONE
}

inline sync() {
  settle_store();
  if :: last.kind == EVENTS -> owes_event = 0 :: else fi;
  if :: last.kind == CLOSING && owed_closings > 0 -> owed_closings-- :: else fi;
  phase = (last.step_signer != NONE -> RATCHET : (closes(last) -> INSTALL_KEY : READY))
}

inline ratchet() {
  seed = last.step_named;
  if :: on(ERASE_STEP_KEY) -> step_file = seed :: else fi;
  written_length = length;
  if :: closes(last) -> sync_step_file() :: else fi;
  phase = (closes(last) -> INSTALL_KEY : READY)
}

inline wipe_secret() {
  current_secret = last.secret; next_secret = NONE;
  closed_length = length; announced_at = last.time;
  if
  :: last.kind == STOP -> go_down()
  :: else -> phase = READY
  fi
}

inline go_down() {
  copy_seal(draft, blank);
  seed = NONE; announced_at = 0; has_step_keys = 0; owes_event = 0; owed_closings = 0;
  phase = DOWN
}

inline bring_back_uncommitted() {
  printf("the WAL brings back "); print_seal(uncommitted);
  copy_seal(seals[length], uncommitted);
  length++; synced_length = length;
  copy_seal(uncommitted, blank);
  uncommitted_at = 0; may_come_back = 0;
  reach(FAILED_COMMIT_COMES_BACK, true)
}

/* A kill keeps the page cache, and a power cut does not. What the cut spares was synced just before it. */
inline cut_power() {
  printf("power cut\n");
  if
  :: length > synced_length ->
    copy_seal(uncommitted, last);
    uncommitted_at = length - 1; may_come_back = 0;
    cut_to(synced_length)
  :: else
  fi;
  step_file = synced_step_file; written_length = stepped_length;
  go_down()
}

/* The operator replaces lost keys, long enough after a kill for the store to have reached the disk. */
inline make_fresh_key() {
  printf("fresh key\n");
  settle_store();
  fresh_period = last.period + 1; fresh_follows = length; period_key = fresh_period;
  step_file = NONE; synced_step_file = NONE; written_length = stepped_length
}

inline take_checkpoint() {
  printf("checkpoint\n");
  copy_seal(checkpoint, last);
  checkpoint_length = length
}

/* Periods are due to be pruned once their closing seals are past the retention. */
hidden byte prunable;
inline announce_prune() {
  prunable = 0;
  for (i : 0 .. length - 1) {
    if :: closes(seals[i]) && seals[i].time + RETENTION <= clock -> prunable = seals[i].period + 1 :: else fi
  }
  if :: prunable > draft.pruned_before -> draft.pruned_before = prunable :: else fi
}

/* Batches go one at a time, oldest first. */
inline drop_oldest_batch(before_period) {
  for (i : 0 .. length - 1) {
    if
    :: !closes(seals[i]) && !seals[i].absent && seals[i].period < before_period ->
      printf("seal %d is dropped\n", i);
      seals[i].absent = 1;
      break
    :: else
    fi
  }
  skip
}

inline writer() {
  if
  :: d_step { phase == DOWN && has_room -> start(1) }
  :: d_step { phase == DOWN && has_room && last.kind == STOP && spend(downgrades); start(0) }
  :: d_step { phase == HEAL -> heal() }

  :: d_step { may_seal && owes_event -> sign(EVENTS) }
  :: d_step { may_seal && is_started && !is_past_deadline && !has_unused_secret -> sign(MESSAGES) }
  :: d_step { may_seal && !owes_event -> sign(CLOSING) }
  :: d_step { may_seal && is_started && spend(stops); sign(STOP) }
  :: d_step { may_seal && is_started && spend(prunes); sign(CLOSING); announce_prune() }
  :: d_step { phase == WRITE -> write() }
  :: d_step { phase == SYNC -> sync() }
  :: d_step { phase == RATCHET -> ratchet() }
  :: d_step { phase == INSTALL_KEY -> period_key = period_after(last); phase = WIPE_SECRET }
  :: d_step { phase == WIPE_SECRET -> wipe_secret() }
  :: d_step { stepped_length != written_length -> sync_step_file() }
  :: d_step { phase == READY && last.pruned_before > 0 -> drop_oldest_batch(last.pruned_before) }

  :: d_step { phase == WRITE && spend(faults); fail_commit() }
  :: d_step { phase == READY && has_unused_secret -> erase_unused_secret() }
  :: d_step { phase != DOWN && spend(faults); printf("kill\n"); go_down() }
  :: d_step { spend(faults); cut_power() }
  :: d_step { phase == DOWN && may_come_back && uncommitted_at == length -> bring_back_uncommitted() }
  :: d_step { phase == DOWN && spend(fresh_keys); make_fresh_key() }

  :: d_step { (phase == READY || phase == DOWN) && spend(ticks); clock++; printf("time %d\n", clock) }
  :: d_step { phase == READY && spend(checkpoints); take_checkpoint() }
  fi
}
