#include "daemon/output/segments/segment_destinations.hpp"

#include "daemon/config/listener_url.hpp"
#include "daemon/output/segments/folder_sink.hpp"
#include "daemon/output/segments/segment_session.hpp"
#include "daemon/s3/bucket.hpp"

namespace ratchetlog::output {
namespace {

// It only puts, so it cannot tell what the bucket lacks.
class BucketSink final : public SegmentSink {
 public:
  explicit BucketSink(s3::BucketSettings settings) : bucket_(std::move(settings)) {}

  std::optional<std::int64_t> prepare(const Digest& /*log*/,
                                      const std::atomic<bool>& /*cancelled*/) override {
    return std::nullopt;
  }

  void put(OutgoingSegment segment, const std::atomic<bool>& cancelled) override {
    bucket_.put(segment.path, segment.bytes, cancelled);
  }

 private:
  s3::Bucket bucket_;
};

class SegmentDestination final : public Destination {
 public:
  SegmentDestination(Description about, std::unique_ptr<SegmentSink> sink, Micros interval)
      : about_(std::move(about)), interval_(interval), sink_(std::move(sink)) {}

  Description description() const override { return about_; }

  std::optional<Event> attach(const FollowedStore& store) override {
    shipper_.emplace(std::move(sink_), store);
    return std::nullopt;
  }

  std::unique_ptr<Session> open(const Wakeup& wakeup) override {
    return std::make_unique<SegmentSession>(*shipper_, interval_, wakeup);
  }

 private:
  const Description about_;
  const Micros interval_;
  std::unique_ptr<SegmentSink> sink_;  // Until attach().
  std::optional<SegmentShipper> shipper_;
};

// `address` has one spelling for each place, so that respelling a URL does not send the log again.
Destination::Description describe_place(std::string_view kind, std::string label, DestinationUrl url,
                                        std::string address) {
  url.address = std::move(address);
  auto about = Destination::Description::of_url(kind, std::move(label), "ship-error", url);
  about.takes_amendments = true;
  return about;
}

std::unique_ptr<Destination> segment_folder(const DestinationUrl& url, const Config& config) {
  url.allow_only({"hold", "timeout"});
  std::filesystem::path folder = std::filesystem::path(percent_decode(url.address)).lexically_normal();
  if (!folder.is_absolute() || folder.native().find('\0') != std::string::npos)
    url.url.reject("file:// needs an absolute path, as in file:///mnt/logs");
  if (!folder.has_filename()) folder = folder.parent_path();
  const Assignment* timeout = url.option("timeout");
  auto about = describe_place("folder", "Folder", url, percent_encode(folder.string()));
  auto sink = make_folder_sink(folder, config.dir / (about.key + "-mount"),
                               timeout != nullptr ? timeout->duration(100 * kMillisecond, kDay) : kMinute);
  return std::make_unique<SegmentDestination>(std::move(about), std::move(sink),
                                              config.destinations.ship_interval);
}

std::unique_ptr<Destination> segment_bucket(const DestinationUrl& url, const Config& config) {
  s3::BucketSettings settings = s3::BucketSettings::read(url);
  const std::string server = settings.endpoint.empty() ? "" : "?endpoint=" + settings.endpoint;
  auto about = describe_place("bucket", "Bucket", url, percent_encode(settings.place()) + server);
  return std::make_unique<SegmentDestination>(
      std::move(about), std::make_unique<BucketSink>(std::move(settings)), config.destinations.ship_interval);
}

}  // namespace

Destinations configured_segment_destinations(const Config& config) {
  Destinations destinations;
  for (const DestinationUrl& url : config.destinations.ship_to) {
    if (url.scheme == "file") destinations.push_back(segment_folder(url, config));
    if (url.scheme == "s3") destinations.push_back(segment_bucket(url, config));
  }
  return destinations;
}

}  // namespace ratchetlog::output
