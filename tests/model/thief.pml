/* The thief stops the daemon at any moment, and takes the folder, the WAL, the raw disk and the memory. He cuts
   the log where he likes, and then adds what those secrets let him sign. */

#define THIEFS_SECRET 255
#define oldest_period_key (on(ERASE_PERIOD_KEY) -> period_key : 0)
#define has_step_key(k) (k == THIEFS_KEY || derives(step_file, k) || derives(synced_step_file, k))
#define is_on_disk(s) (s == current_secret || s == next_secret || s == copied_secret)

/* He has every tail token, so only the period secret is in question. */
#define thief_opens_tail \
  (last.secret == THIEFS_SECRET || is_on_disk(last.secret) || !on(ERASE_PERIOD_SECRET) || \
   !on(RANDOMISE_TAIL_SIGNATURE) && last.tail_signer != NONE && has_step_key(last.tail_signer))

/* For the promises: how things stood at the break-in, and what he has cut since. */
byte break_in, honest_due;
bit deadline_was_met;
bit cut_closed_period, cut_closed_batch, cut_checkpoint;
bit cut_stepped_batch;
byte newest_cut_time, newest_cut_period;

inline forget_if_useless(stolen) {
  if :: stolen != last.secret && stolen != uncommitted.secret -> stolen = NONE :: else fi
}

inline steal() {
  printf("theft of period key %d, step keys %d and %d, secrets %d, %d and %d\n", period_key, step_file,
         synced_step_file, current_secret, next_secret, copied_secret);
  break_in = clock;
  read_end();
  honest_due = due;
  deadline_was_met = 1;
  for (i : 0 .. length - 1) {
    if
    :: closes(seals[i]) && seals[i].period + 1 == period_key ->
      deadline_was_met = seals[i].kind == CLOSING && clock <= seals[i].time + INTERVAL
    :: else
    fi
  }
  /* Forgetting what no longer matters makes many states one. */
  go_down();
  synced_length = 0; written_length = 0; may_come_back = 0; chains = 0;
  faults = 0; stops = 0; downgrades = 0; fresh_keys = 0; prunes = 0; checkpoints = 0
}

inline cut_last_seal() {
  printf("the thief cuts seal %d\n", length - 1);
  if
  :: last.kind == MESSAGES && last.step_signer != NONE && length <= stepped_length && !cut_stepped_batch ->
    cut_stepped_batch = 1; newest_cut_time = last.time; newest_cut_period = last.period
  :: else
  fi;
  cut_closed_period = cut_closed_period || length <= closed_length;
  cut_closed_batch = cut_closed_batch || length <= closed_length && last.kind == MESSAGES;
  cut_checkpoint = cut_checkpoint || length <= checkpoint_length;
  length--;
  copy_seal(seals[length], blank)
}

/* Forgets the secrets that are of no use at this end of the log, which makes many states one. */
inline finish_cutting() {
  read_end();
  if :: uncommitted_at != length -> copy_seal(uncommitted, blank); uncommitted_at = 0 :: else fi;
  if
  :: !has_step_key(key_in_force) && !has_step_key(uncommitted.step_named) ->
    step_file = NONE; synced_step_file = NONE
  :: else
  fi;
  forget_if_useless(current_secret); forget_if_useless(next_secret); forget_if_useless(copied_secret);
  closed_length = 0; stepped_length = 0
}

/* He signs with the step key in force if he has it, and names a key of his own. */
#define best_step_key (key_in_force != NONE && has_step_key(key_in_force) -> key_in_force : THIEFS_KEY)

inline forge(what, with_extension) {
  read_end();
  copy_seal(draft, blank);
  draft.kind = what; draft.forged = 1; draft.secret = THIEFS_SECRET;
  draft.period = (period_after(last) > oldest_period_key -> period_after(last) : oldest_period_key);
  draft.pruned_before = last.pruned_before;
  if
  :: with_extension -> draft.step_signer = best_step_key; draft.step_named = (what == STOP -> NONE : THIEFS_KEY)
  :: else -> draft.tail_signer = best_step_key
  fi
}

inline append_draft() {
  printf("the thief adds "); print_seal(draft);
  copy_seal(seals[length], draft);
  length++;
  copy_seal(draft, blank)
}

inline skip_a_number() {
  forge(MESSAGES, false);
  draft.absent = 1;
  printf("as an absent seal, ");
  append_draft()
}

inline replay_uncommitted() {
  copy_seal(draft, uncommitted);
  draft.replayed = 1
}

/* He dates a seal at time 0, or now. Dropping batches and waiting come last, as their order does not matter. */
inline thief() {
  if
  :: atomic {
      spend(forgeries);
      if :: d_step { fakes_prunes && !last.forged -> skip_a_number() } :: true fi;
      if
      :: d_step { forge(MESSAGES, true) }
      :: d_step { forge(MESSAGES, false) }
      :: d_step { forge(CLOSING, true) }
      :: d_step { forge(CLOSING, false) }
      :: d_step { forge(STOP, true) }
      :: d_step { forge(STOP, false) }
      :: d_step { forge(CLOSING, false); draft.discontinuity = 1 }
      fi;
      if :: closes(draft) && clock > 0 -> draft.time = clock :: true fi;
      if :: fakes_prunes -> draft.pruned_before = draft.period :: true fi;
      d_step { append_draft() }
    }
  :: d_step { uncommitted_at == length && is_original(last) -> replay_uncommitted(); append_draft() }
  :: d_step { fakes_prunes -> forgeries = 0; drop_oldest_batch(NEVER) }
  :: d_step { spend(ticks); forgeries = 0; clock++; printf("time %d\n", clock) }
  fi
}
