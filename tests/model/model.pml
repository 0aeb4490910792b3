/* The promises, and the order of things: an honest life, a theft, and what the thief does next. */

#include "names.h" /* From check.py: a number for each mechanism, promise and situation in cases.py. */

/* One compiled search serves all cases, so it reads its settings from the environment. */
hidden byte switched_off; /* A mechanism, or 0. */
hidden byte checked;      /* A promise, or 0 for all. */
hidden byte max_seals, fakes_prunes, ignores_findings;
byte faults, stops, downgrades, fresh_keys, prunes, checkpoints, ticks, forgeries;

hidden byte situation;
c_decl {
  static char was_reached[256];
  \#define SETTING(name) atoi(getenv("MODEL_" name))
}

#define on(mechanism) (switched_off != mechanism)
#define spend(budget) budget > 0 -> budget--
#define promise(name, condition) \
  if :: (checked == 0 || checked == name) && !(condition) -> printf("broken: "); printf(#name); \
       printf("\n"); assert(false) :: else fi
#define reach(name, condition) \
  if :: (condition) -> situation = name; \
       c_code { if (!was_reached[situation]) printf("reached %d\n", situation); was_reached[situation] = 1; } \
     :: else fi

#include "state.pml"
#include "writer.pml"
#include "verifier.pml"
#include "thief.pml"

hidden byte has_forged, has_replayed, has_replayed_closing, has_absent_messages, absent_too_soon;
hidden byte trusts_forgery, trusts_messages, has_old_release;

/* By backdating its closing seal, a thief can prune the open period up to one interval early. */
inline survey_store() {
  has_forged = 0; has_replayed = 0; has_replayed_closing = 0; has_absent_messages = 0; absent_too_soon = 0;
  trusts_forgery = 0; trusts_messages = 0; has_old_release = 0;
  for (i : 0 .. length - 1) {
    has_forged = has_forged || seals[i].forged;
    has_replayed = has_replayed || seals[i].replayed;
    has_replayed_closing = has_replayed_closing || seals[i].replayed && closes(seals[i]);
    trusts_forgery = trusts_forgery || seals[i].forged && is_trusted(seals[i].period);
    if
    :: seals[i].kind == MESSAGES && !seals[i].forged ->
      trusts_messages = trusts_messages || is_trusted(seals[i].period);
      has_old_release = has_old_release || seals[i].step_signer == NONE;
      has_absent_messages = has_absent_messages || seals[i].absent;
      absent_too_soon = absent_too_soon || seals[i].absent &&
                        seals[i].time + RETENTION > clock + (seals[i].period >= period_key -> INTERVAL : 0)
    :: else
    fi
  }
  skip
}

inline judge_honest_log() {
  verify(is_on_disk(last.secret));
  promise(HONEST_LOG_PASSES, !has_finding);

  survey_store();
  reach(HONEST_PRUNE, has_absent_messages);
  reach(HANDED_BACK_BY_OLD_RELEASE, has_old_release && last.step_signer != NONE);
  reach(FRESH_KEY_TAKES_MESSAGES, fresh_period > 0 && last.period > fresh_period && last.kind == MESSAGES);
  reach(TWO_EMPTY_PERIODS, length > 1 && last.tail_signer != NONE && seals[length - 2].tail_signer != NONE)
}

#define pruned_instead \
  (newest_cut_period < last.pruned_before && newest_cut_time + RETENTION <= clock + INTERVAL)
#define hides_stepped_batch (cut_stepped_batch && !has_finding && !pruned_instead)

inline judge_stolen_log() {
  verify(thief_opens_tail);
  survey_trust(break_in);
  survey_store();

  promise(BATCH_STAYS, !hides_stepped_batch || !has_forged);
  promise(CUT_FALLS_OVERDUE, !hides_stepped_batch || due != NEVER && due <= honest_due);
  /* An uncommitted closing seal can stand in for the real one, and so hide the events of a start. */
  promise(CLOSED_PERIODS_STAY, has_finding || !cut_closed_period || has_replayed_closing && !cut_closed_batch);
  promise(CHECKPOINT_EXPOSES,
          has_finding || !cut_checkpoint ||
          checkpoint.period < last.pruned_before && checkpoint.time + RETENTION <= clock);
  promise(PRUNE_KEEPS_RETENTION, has_finding || !absent_too_soon);
  promise(FORGERY_IS_NOT_TRUSTED, !deadline_was_met || !trusts_forgery);

  reach(CUT_WITHOUT_FINDING, hides_stepped_batch);
  reach(CUT_IS_OVERDUE, hides_stepped_batch && clock > due);
  reach(THIEF_GOES_ON_WITHOUT_CUTTING, !has_finding && last.forged && last.kind == MESSAGES);
  reach(THIEF_PRUNES_OPEN_PERIOD, cut_stepped_batch && !has_finding && pruned_instead);
  reach(UNCOMMITTED_SEAL_REPLAYED, has_replayed && !has_finding);
  reach(FORGERY_BESIDE_TRUSTED_MESSAGES, deadline_was_met && trusts_messages && has_forged && !has_finding);
  reach(FORGERY_TRUSTED_AFTER_OUTAGE, !deadline_was_met && trusts_forgery && !has_finding)
}

init {
  d_step {
    c_code {
      switched_off = SETTING("SWITCHED_OFF"); checked = SETTING("CHECKED");
      max_seals = SETTING("SEALS"); fakes_prunes = SETTING("FAKES_PRUNES");
      ignores_findings = SETTING("IGNORES_FINDINGS");
      now.faults = SETTING("FAULTS"); now.stops = SETTING("STOPS"); now.downgrades = SETTING("DOWNGRADES");
      now.fresh_keys = SETTING("FRESH_KEYS"); now.prunes = SETTING("PRUNES"); now.ticks = SETTING("TICKS");
      now.checkpoints = SETTING("CHECKPOINTS"); now.forgeries = SETTING("FORGERIES");
    };
    assert(max_seals + forgeries + 2 <= MAX_SEALS);
    create_log()
  }
  do
  :: writer()
  :: d_step { judge_honest_log() }
  :: atomic { forgeries > 0 -> d_step { steal() }; break }
  od;
  skip;
  do
  :: d_step { length > 1 -> cut_last_seal() }
  :: break
  od;
  atomic {
    skip;
    d_step { finish_cutting() }
  }
  do
  :: atomic {
      d_step { judge_stolen_log() }
      /* Only the promise about trust says anything of a log that has a finding. */
      if :: has_lasting_finding && !ignores_findings -> break :: else fi
    }
    thief()
  od
}
