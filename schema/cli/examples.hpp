// What --help and the man pages show under "Examples". A test holds them to the options that exist.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ratchetlog {

inline constexpr std::string_view kExamples = R"(
ratchetlogd --check-config
ratchetlogd --init --dir mylog --listen udp://127.0.0.1:5514
ratchetlogd --config test.toml --set key.interval=10s
ratchetlogctl status
ratchetlogctl status --json --dir mylog
ratchetlogctl init --dir mylog
ratchetlogctl init --name web1.example.org --min-retention 1y
ratchetlogctl rekey --scheme 'mmm(ecdsa-p256)'
ratchetlogctl rekey --fresh
ratchetlogctl encrypt-key --new-passphrase-file /run/keys/log
ratchetlogctl encrypt-key --passphrase-file /run/keys/old --new-passphrase-file /run/keys/new
ratchetlogctl decrypt-key --passphrase-file /run/keys/log
ratchetlogctl make-cert --name logs.example.org --cert collector.crt --key collector.key
ratchetlogctl reload
ratchetlogctl flush
ratchetlogctl evolve
ratchetlogctl snapshot /srv/backup/web1.db
ratchetlogctl import --timezone UTC auth.log.2.gz auth.log.1 auth.log
ratchetlogctl prune
ratchetlogctl hold 'Case 2026-114'
ratchetlogctl release
ratchetlogctl redact 4711.order
ratchetlogctl officer keygen --key officer.key --public officer.pub
ratchetlogctl officer sign 4711.proof --key officer.key --log-key web1.key --reason 'A password' > 4711.order
ratchetlogctl submission-key
ratchetlogctl fetch s3://sealed-logs/prod --out fetched
ratchetlogctl device enrol door-3.enrolment
ratchetlogctl device list
ratchetlogctl device revoke door-3 --reason Stolen
ratchetlogctl invite
ratchetlogctl invite --uses 200 --expires 2h --url https://mirror.example.org:8514 > token
ratchetlogctl join --token-file token
ratchetlogctl mirror --listen 'https://*:8514' --keys keys --out mirror
ratchetlogctl mirror --brokers kafka1:9092 --topic sealed --keys keys --out mirror
ratchetlogctl reship --from 1200
ratchetlog verify web1.db --key web1.key
ratchetlog verify web1.db --key web1.key --checkpoint web1.checkpoint --not-before -1h
ratchetlog verify web1.db --key web1.key --compromised-at '2026-03-04 14:00'
ratchetlog show web1.db --key web1.key --since yesterday --app 'sshd*' --grep Accepted
ratchetlog show web1.db --key web1.key --seq 100..120 --output json
ratchetlog show web1.db --key web1.key --seq 4711 --context 10
ratchetlog show mirror --key keys --word 198.51.100.9 --count-by host,hour
ratchetlog sql web1.db --key web1.key 'SELECT sender, max(received_at) FROM entries GROUP BY 1'
ratchetlog index web1.db --key web1.key --index index
ratchetlog index mirror --key keys --partial --index index
ratchetlog serve web1.db --key web1.key
ratchetlog serve mirror --key keys --partial --port 8700
ratchetlog seals web1.db --key web1.key --since yesterday
ratchetlog seals web1.db --key web1.key --period 5000 --json
ratchetlog checkpoint web1.db > web1.checkpoint
ratchetlog key web1.db > web1.key
ratchetlog prove web1.db --seq 4711 > 4711.proof
ratchetlog bundle web1.db --key web1.key --word 203.0.113.7 --note 'Case 2026-114' --out case.bundle
ratchetlog check 4711.proof --key web1.key
ratchetlog check case.bundle --key web1.key --witness witnesses.txt
ratchetlog checker > checker.html
ratchetlog export web1.db --since 2026-03-01 --until 2026-04-01 --layout packed --out march.db
ratchetlog export web1.db --until yesterday --layout segment --out web1.seg
ratchetlog report web1.db --key web1.key --out web1.html
ratchetlog fleet mirror --keys keys --not-before -1h
ratchetlog arbitrate web1.db --key web1.key --receipt disputed.receipt
ratchetlog-device init --state door-3 --name door-3 --key web1.key
ratchetlog-device send --state door-3 --server saots://logs.example.org:5515 'Door opened'
ratchetlog-device flush --state door-3 --server saots://logs.example.org:5515
ratchetlog-device status --state door-3
ratchetlog-sign generate --key shop.key
ratchetlog-sign generate --key shop.key --scheme 'mmm(ecdsa-p256)' --passphrase-file passphrase
ratchetlog-sign sign --key shop.key receipt.txt
ratchetlog-sign update --key shop.key
ratchetlog-sign update --key shop.key --to 30
ratchetlog-sign verify --key shop.key.pub receipt.txt
ratchetlog-sign verify --key shop.key.pub --periods ..7 receipt.txt
ratchetlog-sign status --key shop.key
ratchetlog-sign public-key --key shop.key > shop.key.pub
ratchetlog-sign encrypt-key --key shop.key --new-passphrase-file passphrase
ratchetlog-sign decrypt-key --key shop.key --passphrase-file passphrase
)";

// Those of one command, such as "ratchetlog show".
inline std::vector<std::string> examples_of(const std::string& words) {
  std::vector<std::string> found;
  for (std::string_view rest = kExamples; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1)) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (line == words || line.starts_with(words + " ")) found.emplace_back(line);
  }
  return found;
}

}  // namespace ratchetlog
