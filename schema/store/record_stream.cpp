// The part of StoreQueries that hands on a batch's records without keeping them.
#include "schema/store/paging.hpp"

namespace ratchetlog {
namespace {

using MayHold = LogQueries::MayHold;
using TakeRecord = LogQueries::TakeRecord;

// SQLite passes a row to a function a third faster than it returns one.
class RowStream {
 public:
  RowStream(RowSpan seqs, const MayHold& may_hold, const TakeRecord& take)
      : rest_(seqs), may_hold_(may_hold), take_(take) {}

  // With the last column first, SQLite parses a row's header in one go.
  static Statement prepare(Database& database) {
    if (sqlite3_create_function(database.get(), kName, kRecordColumns + 1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                nullptr, on_row, nullptr, nullptr) != SQLITE_OK) {
      database.fail();
    }
    return {database,
            "SELECT 1 FROM records NOT INDEXED WHERE seq BETWEEN ? AND ? AND ends_stream(raw, seq, "
            "received_at, transport, peer, priority, event_time, host_at, app_at, procid_at, msgid_at, "
            "message_start, message_trim, sd, full_length, ?) ORDER BY seq"};
  }

  bool run(Statement& select) {
    sqlite3_bind_pointer(select.bind(rest_.first).bind(rest_.last).get(), 3, this, kName, nullptr);
    select.step();
    select.reset();
    if (failure_) std::rethrow_exception(failure_);
    return is_finished();
  }

 private:
  static constexpr const char* kName = "ends_stream";
  static constexpr std::size_t kCopiesOfARow = 4;  // SQLite's, and room for whoever hashes it.

  static void on_row(sqlite3_context* context, int, sqlite3_value** arguments) {
    std::array<sqlite3_value*, kRecordColumns> columns;
    std::copy_n(arguments + 1, kRecordColumns - 1, columns.begin());
    columns.back() = arguments[0];
    auto& self = *static_cast<RowStream*>(sqlite3_value_pointer(arguments[kRecordColumns], kName));
    try {
      if (self.accept(read_record(Row(columns.data()))) && !self.is_finished()) return;
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    sqlite3_result_int(context, 1);
  }

  bool accept(const RecordRow& row) {
    const std::size_t size = paging::text_size(row.record);
    bytes_ += size;
    if (row.seq != rest_.first || !row.sound || bytes_ > Seal::kMaxBytes) return false;
    if (size > largest_ && !may_hold_(kCopiesOfARow * size)) return false;
    largest_ = std::max(largest_, size);
    if (!take_(row.seq, row.record)) return false;
    ++rest_.first;
    return true;
  }

  bool is_finished() const { return rest_.first > rest_.last; }

  RowSpan rest_;
  const MayHold& may_hold_;
  const TakeRecord& take_;
  std::size_t bytes_ = 0;
  std::size_t largest_ = 0;
  std::exception_ptr failure_;
};

// Reads on after the last record, as a further block may start among them.
bool stream_blocks(Statement& select, RowSpan seqs, const MayHold& may_hold, const TakeRecord& take) {
  std::size_t bytes = 0;
  std::int64_t seq = seqs.first;
  for (select.bind(seqs.first).bind(seqs.last); select.step();) {
    Row row(select);
    row.expect(row.integer() == seq);
    const auto count = static_cast<std::size_t>(row.integer(1, Seal::kMaxCount));
    const Bytes content = row.blob();
    row.expect(seq + static_cast<std::int64_t>(count) - 1 <= seqs.last && seq < kMaxOrdinal);
    const std::size_t plain_size = std::min(plain_size_of(content), Block::kMaxPlainSize);
    if (!row.sound() || !may_hold(content.size() + plain_size + count * sizeof(Record))) return false;
    const std::optional<UnpackedBlock> block = unpack_block(content, count);
    if (!block) return false;
    for (const Record& record : block->records) {
      bytes += paging::text_size(record);
      if (!take(seq++, record)) return false;
    }
    if (bytes > Seal::kMaxBytes) return false;
  }
  return seq > seqs.last;
}

}  // namespace

bool StoreQueries::stream_whole_batch(RowSpan seqs, const MayHold& may_hold, const TakeRecord& take) {
  const bool is_whole = paging::unless_damaged_leaving_no_trace(database_, [&] {
    if (select_redactions_.bind(seqs.first).bind(seqs.last).step()) return false;
    if (layout_ == Layout::kPacked) return stream_blocks(select_records_, seqs, may_hold, take);
    if (!stream_rows_) stream_rows_ = RowStream::prepare(database_);
    return RowStream(seqs, may_hold, take).run(*stream_rows_);
  });
  select_redactions_.reset();
  select_records_.reset();
  return is_whole;
}

}  // namespace ratchetlog
