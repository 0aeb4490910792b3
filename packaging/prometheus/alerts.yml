# Example alerts for ratchetlogd's metrics, for a scrape job named "ratchetlog".
# See docs/guides/monitoring.md.
groups:
  - name: ratchetlog
    rules:
      - alert: RatchetlogDown
        expr: up{job="ratchetlog"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, so it may be sealing nothing"

      - alert: RatchetlogIntakePaused
        expr: ratchetlog_intake_paused == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot store messages"

      - alert: RatchetlogKeyOverdue
        expr: ratchetlog_key_time_left_seconds < -10 or increase(ratchetlog_missed_deadlines_total[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: "A key of {{ $labels.instance }} has outlived its deadline"

      - alert: RatchetlogShrank
        expr: resets(ratchetlog_records_total[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: "The log of {{ $labels.instance }} was replaced or rolled back"

      - alert: RatchetlogWitnessSawFork
        expr: ratchetlog_publish_fork == 1
        labels: {severity: critical}
        annotations:
          summary: "A witness knows another history of the log of {{ $labels.instance }}"

      - alert: RatchetlogDropping
        expr: increase(ratchetlog_dropped_messages_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is losing messages"

      - alert: RatchetlogDiskFilling
        expr: >-
          predict_linear(ratchetlog_disk_free_bytes[6h], 3 * 86400) < 0
          or predict_linear(ratchetlog_store_bytes[6h], 3 * 86400) > ratchetlog_store_max_bytes
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} will run out of room within three days"

      - alert: RatchetlogWalBlocked
        expr: ratchetlog_wal_blocked == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A reader of the store on {{ $labels.instance }} makes its WAL grow"

      - alert: RatchetlogOldKeysKept
        expr: ratchetlog_old_keys_kept == 1
        labels: {severity: warning}
        annotations:
          summary: "The file system of {{ $labels.instance }} does not erase old keys"

      - alert: RatchetlogNotWitnessed
        expr: time() - ratchetlog_witnessed_timestamp_seconds > 3600 or ratchetlog_publish_failing > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The checkpoints of {{ $labels.instance }} are not getting off the host"

      - alert: RatchetlogDestinationBehind
        expr: ratchetlog_destination_behind_seconds > 600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.destination }} lacks over ten minutes of the log of {{ $labels.instance }}"

      - alert: RatchetlogDestinationFailing
        expr: ratchetlog_destination_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot send to {{ $labels.destination }}; ratchetlogctl status says why"

      - alert: RatchetlogRecordsRefused
        expr: delta(ratchetlog_destination_records_refused[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.destination }} refuses records of {{ $labels.instance }}; ratchetlogctl status says why"

      - alert: RatchetlogPruningWaits
        expr: ratchetlog_pruning_waits == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is not pruning; ratchetlogctl status says why"

      - alert: RatchetlogPruningDoubtsClock
        expr: ratchetlog_pruning_doubts_clock == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} prunes nothing until someone checks its clock and runs ratchetlogctl prune"

      - alert: RatchetlogReloadRefused
        expr: ratchetlog_reload_refused == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has a configuration that it could not restart with"

      - alert: RatchetlogRestarting
        expr: changes(ratchetlog_start_timestamp_seconds[1h]) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting"
