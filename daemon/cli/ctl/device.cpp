// `ratchetlogctl device`: enrol, list and revoke.
#include "daemon/cli/ctl/commands.hpp"
#include "daemon/devices/commands.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog {

void add_device_commands(CLI::App& app, Target& target) {
  struct DeviceArguments {
    std::vector<std::string> files;
    std::string name;
    std::string reason;
    bool json = false;
  };
  const auto given = std::make_shared<DeviceArguments>();
  CLI::App& device =
      add_command(app, "device", "Enrol, list and revoke devices that sign by hashing", target);
  device.require_subcommand(1);

  CLI::App& enrol = add_command(device, "enrol", "Accept these devices' requests from now on", target);
  enrol.alias("enroll");
  enrol.add_option("FILE", given->files, "An enrolment, as 'ratchetlog-device init' makes it")
      ->type_name("")
      ->required();
  enrol.callback([&target, given] {
    std::vector<Enrolment> enrolments;
    enrolments.reserve(given->files.size());
    for (const std::string& file : given->files)
      enrolments.push_back(load_enrolment(file == "-" ? "/dev/stdin" : file));
    with_daemon(target, [&] { enrol_devices(target.folder, enrolments); });
  });

  CLI::App& list = add_command(device, "list", "Show every device, and how far it has got", target);
  list.add_flag("--json", given->json, "Print a JSON array");
  list.callback([&target, given] { with_daemon(target, [&] { list_devices(target.folder, given->json); }); });

  CLI::App& revoke =
      add_command(device, "revoke", "Refuse a device's next request, and all later ones", target);
  revoke.add_option("NAME", given->name, "The device")->type_name("")->required();
  revoke.add_option("--reason", given->reason, "Sealed with the event")->type_name("TEXT");
  revoke.callback([&target, given] {
    with_daemon(target, [&] { revoke_device(target.folder, given->name, given->reason); });
  });
}

}  // namespace ratchetlog
