// `ratchetlogctl make-cert`.
#include "daemon/cli/ctl/commands.hpp"
#include "daemon/net/tls/certificate.hpp"

namespace ratchetlog {

void add_make_cert_command(CLI::App& app, Target& /*target*/) {
  struct CertificateArguments {
    std::string name;
    std::string cert;
    std::string key;
  };
  const auto arguments = std::make_shared<CertificateArguments>();
  CLI::App& make_cert = *app.add_subcommand("make-cert", "Make a self-signed TLS certificate and its key");
  make_cert.add_option("--name", arguments->name, "The host name or address that peers will check")
      ->type_name("NAME")
      ->required();
  make_cert.add_option("--cert", arguments->cert, "Where to write the certificate")
      ->type_name("FILE")
      ->required();
  make_cert.add_option("--key", arguments->key, "Where to write its key")->type_name("FILE")->required();
  make_cert.callback([arguments] {
    fmt::print("{}\n", make_certificate(arguments->name, arguments->cert, arguments->key));
  });
}

}  // namespace ratchetlog
