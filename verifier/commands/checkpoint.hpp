// `ratchetlog checkpoint` prints a store's newest checkpoint.
#pragma once

#include "schema/store/newest_checkpoint.hpp"
#include "schema/store/open_source.hpp"
#include "verifier/options/command_line.hpp"
#include "verifier/output/result.hpp"

namespace ratchetlog {

inline void add_checkpoint_command(CLI::App& app, int& /*exit_code*/) {
  const auto store = std::make_shared<std::string>();
  CLI::App& command =
      *app.add_subcommand("checkpoint", "Print the newest checkpoint, to keep on another host");
  command.add_option("STORE", *store, "A store, a segment or a folder of them")->type_name("")->required();
  command.callback([store] {
    write_result(newest_checkpoint_among(expand_folders({store.get(), 1})).text());
  });
}

}  // namespace ratchetlog
