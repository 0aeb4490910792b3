/* The verifier. It reads `forged` and `replayed` only where it was handed the hash of the original. */

/* The verdict. */
hidden byte has_finding;
hidden byte has_lasting_finding; /* One that no further seal can undo. */
hidden int trusted_periods; /* One bit for each, given the time of the break-in. */

#define is_trusted(p) (trusted_periods >> p & 1)
#define require(mechanism, condition) has_finding = has_finding || (on(mechanism) && !(condition))
#define require_for_good(mechanism, condition) \
  has_lasting_finding = has_lasting_finding || (on(mechanism) && !(condition))
#define seal seals[i]
#define is_original(s) (!s.forged && !s.replayed)

/* A closing seal that leaves the step key as it is. */
#define closes_empty_period(n) \
  (seals[n].kind == CLOSING && seals[n].step_signer == NONE && n > 0 && closes(seals[n - 1]))

hidden byte period, last_period, key, follows_absent, starts_fresh_key;

inline check_step_signature() {
  if
  :: key == NONE || seal.discontinuity
  :: else ->
    if
    :: starts_fresh_key && on(EXEMPT_FRESH_KEY)
    :: else ->
      if
      :: closes_empty_period(i) && on(EXEMPT_EMPTY_PERIOD) ->
        require(CHECK_TAIL_SIGNATURE, i < length - 1 || seal.tail_signer == key)
      :: else ->
        require_for_good(REQUIRE_STEP_EXTENSION, seal.step_signer != NONE);
        require_for_good(CHECK_STEP_SIGNATURE, seal.step_signer == NONE || seal.step_signer == key ||
                                               follows_absent && on(EXEMPT_AFTER_PRUNE))
      fi
    fi
  fi;
  if :: seal.step_signer != NONE || !on(KEEP_KEY_IN_FORCE) -> key = seal.step_named :: else fi
}

inline check_chain() {
  period = 0; last_period = NEVER; key = NONE; follows_absent = 0;
  for (i : 0 .. length - 1) {
    if
    :: seal.absent -> follows_absent = 1
    :: else ->
      starts_fresh_key = seal.period == fresh_period && last_period < fresh_period &&
                         period + 1 >= fresh_period;
      require_for_good(CHECK_PERIODS, seal.period == period || starts_fresh_key || seal.discontinuity);
      require(CHECK_ABSENT_SEALS, !follows_absent || seal.period < last.pruned_before);
      require_for_good(REPORT_DISCONTINUITY, !seal.discontinuity);
      check_step_signature();
      period = period_after(seal); last_period = seal.period; follows_absent = 0
    fi
  }
  require(CHECK_FRESH_KEY_FOLLOWS,
          fresh_follows == 0 || length >= fresh_follows && is_original(seals[fresh_follows - 1]))
}

/* A prune is dated by the latest of the closing seals and checkpoints in it. */
hidden byte date;

inline check_prune() {
  date = 0;
  for (i : 0 .. length - 1) {
    if
    :: closes(seal) && seal.period < last.pruned_before && (seal.time > date || !on(DATE_BY_LATEST_SEAL)) ->
      date = seal.time
    :: else
    fi
  }
  if
  :: checkpoint.period < last.pruned_before && checkpoint.time > date && on(DATE_BY_CHECKPOINT) ->
    date = checkpoint.time
  :: else
  fi;
  require(CHECK_RETENTION, last.pruned_before == 0 || date + RETENTION <= clock)
}

#define its_place seals[checkpoint_length - 1]

inline check_checkpoint() {
  require(CHECK_ROLLBACK, length >= checkpoint_length);
  require(CHECK_FORK,
          checkpoint_length == 0 || length < checkpoint_length || is_original(its_place) ||
          its_place.absent && !closes(checkpoint) && its_place.period == checkpoint.period)
}

/* Period j is trusted if j - 1 is, and both the deadline that j - 1 announced and j's closing are before the
   break-in. */
hidden byte may_be_trusted;

inline survey_trust(break_in) {
  trusted_periods = 0; may_be_trusted = 0;
  for (i : 0 .. length - 1) {
    if
    :: closes(seal) ->
      if
      :: seal.period == may_be_trusted && seal.time < break_in && !seal.discontinuity ->
        trusted_periods = trusted_periods | 1 << seal.period
      :: else
      fi;
      if
      :: (is_trusted(seal.period) || !on(TRUST_IN_ORDER)) &&
         (seal.kind == STOP || seal.time + INTERVAL < break_in || !on(TRUST_BY_DEADLINE)) ->
        may_be_trusted = seal.period + 1
      :: else -> may_be_trusted = NEVER
      fi
    :: else
    fi
  }
  skip
}

inline verify(can_open_tail) {
  has_finding = last.absent; has_lasting_finding = 0;
  check_chain();
  require(CHECK_TAIL, can_open_tail);
  check_prune();
  check_checkpoint();
  has_finding = has_finding || has_lasting_finding;
  read_end()
}

#undef seal
