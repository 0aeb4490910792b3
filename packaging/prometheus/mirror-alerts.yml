# Example alerts for the metrics of `ratchetlogctl mirror --metrics-file`.
# See docs/guides/shipping.md.
groups:
  - name: ratchetlog-mirror
    rules:
      - alert: RatchetlogMirrorFinding
        expr: ratchetlog_mirror_alarm{kind=~"fork|tampered"} == 1
        labels: {severity: critical}
        annotations:
          summary: "The mirror has the alarm {{ $labels.kind }} for the log {{ $labels.log }}"

      - alert: RatchetlogMirrorIncomplete
        expr: ratchetlog_mirror_alarm{kind!~"fork|tampered"} == 1
        labels: {severity: warning}
        annotations:
          summary: "The mirror has the alarm {{ $labels.kind }} for the log {{ $labels.log }}"

      - alert: RatchetlogMirrorStalled
        expr: >-
          time() - ratchetlog_mirror_read_until_timestamp_seconds > 300
          or absent(ratchetlog_mirror_read_until_timestamp_seconds)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The mirror is down or far behind, so it raises no alarms"

      - alert: RatchetlogMirrorCannotPack
        expr: ratchetlog_mirror_packing_failures > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} logs cannot be packed or expire; the mirror's warnings give the cause"

      - alert: RatchetlogMirrorClockWentBack
        expr: ratchetlog_mirror_clock_lead_seconds > 60
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The mirror's clock has gone back, so arrivals are dated {{ $value }} seconds ahead"
