#include "daemon/input/tail/followed_file.hpp"

#include <algorithm>

namespace ratchetlog::input {
namespace {

constexpr std::size_t kFileBytesPerRead = 64 << 10;

// How long more lines of an entry are waited for, and the end of a line in a file that was rotated.
constexpr Micros kWaitForEntry = kSecond;

// A program that buffers its output leaves half a line in its file for long.
constexpr Micros kWaitForLine = kMinute;

std::string bytes_before(const OpenFile& file, std::uint64_t offset) {
  const std::size_t size = std::min<std::uint64_t>(offset, FilePosition::kTail);
  return file.read(offset - size, size);
}

std::string start_of(const OpenFile& file, std::uint64_t up_to) {
  return file.read(0, std::min<std::uint64_t>(up_to, FilePosition::kHead));
}

}  // namespace

FollowedFile::FollowedFile(TailContext& context, std::string slot, FilePosition position)
    : context_(context),
      slot_(std::move(slot)),
      position_(std::move(position)),
      file_{.id = position_.file, .path = position_.path},
      lines_(context.zone),
      grew_at_(context.now) {}

FollowedFile::Likeness FollowedFile::likeness_of(const FileStatus& file) const {
  const bool is_same_file = file.id == position_.file;
  // With the key of its marks lost, the inode is all there is to go by.
  if (position_.key_id != context_.marks.key_id() || position_.offset == 0)
    return is_same_file && file.size >= position_.offset ? Likeness::kAll : Likeness::kNone;
  // A new file in its place may well begin with the same few words.
  if (!is_same_file && file.path == position_.path && position_.offset < FilePosition::kTail)
    return Likeness::kNone;

  const auto opened = OpenFile::open(file);
  if (!opened || context_.marks.of(start_of(*opened, position_.offset)) != position_.head_mark)
    return Likeness::kNone;
  if (file.size < position_.offset) return Likeness::kStart;
  return context_.marks.of(bytes_before(*opened, position_.offset)) == position_.tail_mark ? Likeness::kAll
                                                                                           : Likeness::kNone;
}

bool FollowedFile::move_to(const FileStatus& file, std::uint64_t offset) {
  auto opened = OpenFile::open(file);
  if (!opened) return false;
  std::string recent = bytes_before(*opened, offset);
  if (recent.size() < std::min<std::uint64_t>(offset, FilePosition::kTail)) return false;
  // A copy that ends sooner lacks what waits here.
  if (offset < position_.offset) splitter_.finish_line(rules());
  head_ = start_of(*opened, offset);
  open_ = std::move(opened);
  file_ = file;
  is_in_file_ = true;
  is_abandoned_ = false;
  if (name_.empty()) name_ = file.name.substr(0, Record::kMaxPeer);
  position_.file = file.id;
  position_.path = file.path;
  mark(offset, recent);
  splitter_ = {offset, std::move(recent)};
  return true;
}

void FollowedFile::mark(std::uint64_t offset, std::string_view before_offset) {
  position_.key_id = context_.marks.key_id();
  position_.offset = offset;
  position_.head_mark = context_.marks.of(std::string_view(head_).substr(0, offset));
  position_.tail_mark = context_.marks.of(before_offset);
  context_.slots.save(slot_, position_.text());
}

bool FollowedFile::ensure_open() {
  if (!open_) open_ = OpenFile::open(file_);
  return open_.has_value();
}

void FollowedFile::refresh(const FileStatus* listed) {
  if (!is_in_file_) return;
  const auto found = open_ ? open_->status() : FileStatus::of(listed != nullptr ? listed->path : file_.path);
  is_in_file_ = found && found->id == file_.id;
  if (!is_in_file_) return;

  const bool has_changed = found->size != file_.size || found->modified != file_.modified;
  const bool has_moved = found->path != file_.path && !found->path.empty();
  const FileStatus before = std::exchange(file_, *found);
  if (has_moved) {
    position_.path = file_.path;
    context_.slots.save(slot_, position_.text());
  }
  try {
    if (has_changed)
      is_in_file_ =
          ensure_open() && bytes_before(*open_, splitter_.offset()) == splitter_.recent() && has_same_start();
  } catch (...) {
    file_.modified = before.modified;  // So that the next look compares again.
    throw;
  }
}

std::size_t FollowedFile::read_some() {
  if (!has_unread()) return 0;
  // One read takes old bytes with the new, so a file that was truncated and has grown again cannot pass.
  const std::string& recent = splitter_.recent();
  const std::size_t wanted = std::min<std::uint64_t>(file_.size - splitter_.offset(), kFileBytesPerRead);
  const std::string bytes =
      ensure_open() ? open_->read(splitter_.offset() - recent.size(), recent.size() + wanted) : "";
  is_in_file_ = bytes.size() > recent.size() && bytes.starts_with(recent) && has_same_start();
  if (!is_in_file_) return 0;

  const std::string_view added = std::string_view(bytes).substr(recent.size());
  head_ += added.substr(0, FilePosition::kHead - head_.size());
  grew_at_ = context_.now;
  splitter_.feed(added, rules());
  return added.size();
}

EntrySplitter::Rules FollowedFile::rules() {
  received_at_ = context_.sink.now();
  return {context_.max_message, context_.starts_entry, [this](const auto& entry) { deliver(entry); }};
}

void FollowedFile::deliver(const EntrySplitter::Entry& entry) {
  Record record{.received_at = received_at_,
                .transport = Transport::kFile,
                .peer = name_,
                .raw = entry.frame.bytes,
                .full_length = entry.frame.full_length};
  lines_.parse(record, std::min(file_.modified, received_at_));
  mark(entry.end, entry.before_end);
  context_.sink.deliver(record);
}

void FollowedFile::settle() {
  const bool is_left = is_deleted() || (is_rotated(file_.path) && !is_rotated(name_));
  if (quiet_for() >= (is_left ? kWaitForEntry : kWaitForLine)) splitter_.finish_line(rules());
  if (quiet_for() >= kWaitForEntry) finish_entry();
}

void FollowedFile::abandon() {
  splitter_.finish_line(rules());
  open_.reset();
  is_abandoned_ = true;
  grew_at_ = context_.now;
}

void FollowedFile::retire() {
  splitter_.finish_line(rules());
  context_.slots.release(slot_);
}

void FollowedFile::close() {
  if (!is_deleted()) open_.reset();
}

}  // namespace ratchetlog::input
