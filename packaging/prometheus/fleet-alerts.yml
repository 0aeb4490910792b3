# Example alerts for the metrics of a daily `ratchetlog fleet --state --metrics-file`.
# See docs/reference/fleet.md.
groups:
  - name: ratchetlog-fleet
    rules:
      - alert: RatchetlogFleetFinding
        expr: ratchetlog_fleet_log_verdict{verdict=~"tampered|missing|exposed"} == 1
        labels: {severity: critical}
        annotations:
          summary: "The log {{ $labels.log }} is {{ $labels.verdict }}"

      - alert: RatchetlogFleetUnchecked
        expr: ratchetlog_fleet_logs{verdict="unchecked"} > 0
        labels: {severity: critical}
        annotations:
          summary: "Some logs or files could not be checked"

      - alert: RatchetlogFleetStateProblem
        expr: ratchetlog_fleet_state_problems > 0
        labels: {severity: critical}
        annotations:
          summary: "The state of the fleet's check is damaged, or cannot be written"

      # A run that cannot start, or cannot write, leaves the old metrics in place.
      - alert: RatchetlogFleetNotChecked
        expr: >-
          abs(time() - ratchetlog_fleet_run_timestamp_seconds) > 26 * 3600
          or absent(ratchetlog_fleet_run_timestamp_seconds)
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "The fleet's check has given no answer for over a day"

      - alert: RatchetlogFleetLogBehind
        expr: ratchetlog_fleet_log_lag_seconds > 26 * 3600
        labels: {severity: warning}
        annotations:
          summary: "The copy of {{ $labels.log }} has no seal from the last day"

      # Every copy of a running log is overdue soon. Allow for the time from gathering to checking.
      - alert: RatchetlogFleetEndOverdue
        expr: ratchetlog_fleet_log_overdue_seconds > 2 * 3600
        labels: {severity: warning}
        annotations:
          summary: "The end of {{ $labels.log }} is overdue: the copy is old, the host is down, or it was cut"

      - alert: RatchetlogFleetClockWrong
        expr: ratchetlog_fleet_log_lag_seconds < -60
        labels: {severity: warning}
        annotations:
          summary: "The last seal of {{ $labels.log }} is dated in the future"

      - alert: RatchetlogFleetFullCheckOld
        expr: time() - ratchetlog_fleet_log_full_check_timestamp_seconds > 9 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The old records of {{ $labels.log }} have not passed a check for over a week"

      - alert: RatchetlogFleetRecordsGone
        expr: delta(ratchetlog_fleet_log_lacks_beginning[1d]) > 0 or delta(ratchetlog_fleet_log_holes[1d]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The stores of {{ $labels.log }} have lost their beginning, or have a new hole"
