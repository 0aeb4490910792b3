#include "daemon/input/file/compression.hpp"

#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <memory>
#include <new>
#include <span>
#include <utility>
#include <vector>

namespace ratchetlog {
namespace {

// A zstd frame names the memory that reading it takes. 128 MiB is what `zstd --long` and `zstd --ultra -22`
// ask for. Layers inside one another share a little more than that. `xz -9` asks for 65 MiB. gzip always
// takes 32 KiB, and bzip2 under 4 MiB.
constexpr int kLargestWindowLog = 27;
constexpr std::size_t kMemoryOfAllLayers = 160 << 20;

class Decompressor : public Source {
 public:
  Decompressor(std::string_view format, std::unique_ptr<Source> inner)
      : format_(format), inner_(std::move(inner)), output_(128 * 1024) {}
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;

  std::string_view next() override {
    for (;;) {
      if (input_.empty() && !output_pending_) {
        input_ = inner_->next();
        if (input_.empty() && between_frames_) return {};
        if (input_.empty()) throw BadInput("the {} data is cut short", format_);
      }
      if (between_frames_) {
        // Block devices and tapes pad a file with zeros.
        input_.remove_prefix(std::min(input_.find_first_not_of('\0'), input_.size()));
        if (input_.empty()) continue;
      }
      const Step step = decompress(input_, output_);
      input_.remove_prefix(step.consumed);
      between_frames_ = step.frame_ended;
      output_pending_ = step.produced == output_.size() && !step.frame_ended;
      if (step.produced != 0) return {output_.data(), step.produced};
    }
  }

 protected:
  struct Step {
    std::size_t consumed;
    std::size_t produced;
    bool frame_ended;
  };

  virtual Step decompress(std::string_view input, std::span<char> output) = 0;

 private:
  std::string_view format_;
  std::unique_ptr<Source> inner_;
  std::string_view input_;
  std::vector<char> output_;
  bool between_frames_ = false;
  bool output_pending_ = false;
};

class GzipDecompressor : public Decompressor {
 public:
  explicit GzipDecompressor(std::unique_ptr<Source> inner) : Decompressor("gzip", std::move(inner)) {
    constexpr int kExpectGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kExpectGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecompressor() override { inflateEnd(&stream_); }

 private:
  Step decompress(std::string_view input, std::span<char> output) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      throw BadInput("the gzip data is damaged ({})", stream_.msg != nullptr ? stream_.msg : zError(result));
    }
    const Step step{input.size() - stream_.avail_in, output.size() - stream_.avail_out,
                    result == Z_STREAM_END};
    if (step.frame_ended) inflateReset(&stream_);
    return step;
  }

  z_stream stream_{};
};

class ZstdDecompressor : public Decompressor {
 public:
  ZstdDecompressor(std::unique_ptr<Source> inner, std::shared_ptr<std::size_t> memory_of_all)
      : Decompressor("zstd", std::move(inner)), memory_of_all_(std::move(memory_of_all)) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kLargestWindowLog);
  }

 private:
  Step decompress(std::string_view input, std::span<char> output) override {
    // The library may also read the formats from before zstd 0.8, and then neither limits nor counts its
    // memory.
    if (at_frame_start_ && input.substr(0, 1).find_first_of("\x1e\x22\x23\x24\x25\x26\x27") == 0)
      throw BadInput("the zstd data is damaged (a frame of an unknown kind)");
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
      refuse("has a window over 128 MiB");
    if (ZSTD_isError(result) != 0) throw BadInput("the zstd data is damaged ({})", ZSTD_getErrorName(result));
    at_frame_start_ = result == 0;

    // A new window is not resident yet, as it fills only with the output.
    *memory_of_all_ -= std::exchange(memory_, ZSTD_sizeof_DCtx(context_.get()));
    *memory_of_all_ += memory_;
    if (*memory_of_all_ > kMemoryOfAllLayers) refuse("has layers that together take over 160 MiB");
    return {from.pos, to.pos, result == 0};
  }

  [[noreturn]] static void refuse(std::string_view cause) {
    throw BadInput("the zstd data {}; use: zstd -dc --long=31 FILE | ratchetlogctl import -", cause);
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::shared_ptr<std::size_t> memory_of_all_;
  std::size_t memory_ = 0;
  bool at_frame_start_ = true;
};

class XzDecompressor : public Decompressor {
 public:
  XzDecompressor(std::unique_ptr<Source> inner, std::shared_ptr<std::size_t> memory_of_all)
      : Decompressor("xz", std::move(inner)), memory_of_all_(std::move(memory_of_all)) {
    begin_stream();
  }
  ~XzDecompressor() override { lzma_end(&stream_); }

 private:
  void begin_stream() {
    if (lzma_stream_decoder(&stream_, kMemoryOfAllLayers, LZMA_TELL_UNSUPPORTED_CHECK) != LZMA_OK)
      throw std::bad_alloc();
  }

  Step decompress(std::string_view input, std::span<char> output) override {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    stream_.avail_out = output.size();
    const lzma_ret result = lzma_code(&stream_, LZMA_RUN);
    if (result == LZMA_MEM_ERROR) throw std::bad_alloc();
    *memory_of_all_ -= std::exchange(memory_, lzma_memusage(&stream_));
    *memory_of_all_ += memory_;
    if (result == LZMA_MEMLIMIT_ERROR || *memory_of_all_ > kMemoryOfAllLayers) {
      throw BadInput("the xz data takes over 160 MiB to read; use: xzcat FILE | ratchetlogctl import -");
    }
    if (result != LZMA_OK && result != LZMA_STREAM_END && result != LZMA_BUF_ERROR) {
      throw BadInput("the xz data is damaged");
    }
    const Step step{input.size() - stream_.avail_in, output.size() - stream_.avail_out,
                    result == LZMA_STREAM_END};
    if (step.frame_ended) begin_stream();
    return step;
  }

  lzma_stream stream_{};
  std::shared_ptr<std::size_t> memory_of_all_;
  std::size_t memory_ = 0;
};

class Bzip2Decompressor : public Decompressor {
 public:
  explicit Bzip2Decompressor(std::unique_ptr<Source> inner) : Decompressor("bzip2", std::move(inner)) {
    begin_stream();
  }
  ~Bzip2Decompressor() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  void begin_stream() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Step decompress(std::string_view input, std::span<char> output) override {
    stream_.next_in = const_cast<char*>(input.data());  // The library only reads it.
    stream_.avail_in = static_cast<unsigned>(input.size());
    stream_.next_out = output.data();
    stream_.avail_out = static_cast<unsigned>(output.size());
    const int result = BZ2_bzDecompress(&stream_);
    if (result == BZ_MEM_ERROR) throw std::bad_alloc();
    if (result != BZ_OK && result != BZ_STREAM_END) throw BadInput("the bzip2 data is damaged");
    const Step step{input.size() - stream_.avail_in, output.size() - stream_.avail_out,
                    result == BZ_STREAM_END};
    if (step.frame_ended) {
      BZ2_bzDecompressEnd(&stream_);
      begin_stream();
    }
    return step;
  }

  bz_stream stream_{};
};

bool begins_xz(Lookahead& source) { return source.peek(5).starts_with("\xfd\x37zXZ"); }

// "BZh9" could be text, so the mark of a block or of the end must follow.
bool begins_bzip2(Lookahead& source) {
  const std::string_view start = source.peek(8);
  if (start.size() < 8 || !start.starts_with("BZh")) return false;
  return start.substr(4, 4) == "1AY&" || start.substr(4, 4) == "\x17\x72\x45\x38";
}

bool begins_gzip(Lookahead& source) { return source.peek(2).starts_with("\x1f\x8b"); }

// pzstd begins with a frame that is to be skipped.
bool begins_zstd(Lookahead& source) {
  const std::string_view start = source.peek(4);
  return start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18");
}

}  // namespace

bool is_compressed(Lookahead& source) {
  return begins_gzip(source) || begins_zstd(source) || begins_xz(source) || begins_bzip2(source);
}

std::unique_ptr<Lookahead> decompressed(std::unique_ptr<Lookahead> source) {
  // A file can be made to decompress to itself.
  constexpr int kMostLayers = 4;
  const auto memory = std::make_shared<std::size_t>(0);
  for (int layers = 0; is_compressed(*source); ++layers) {
    if (layers == kMostLayers) throw BadInput("this is compressed more than {} times over", kMostLayers);
    std::unique_ptr<Source> layer;
    if (begins_gzip(*source)) {
      layer = std::make_unique<GzipDecompressor>(std::move(source));
    } else if (begins_xz(*source)) {
      layer = std::make_unique<XzDecompressor>(std::move(source), memory);
    } else if (begins_bzip2(*source)) {
      layer = std::make_unique<Bzip2Decompressor>(std::move(source));
    } else {
      layer = std::make_unique<ZstdDecompressor>(std::move(source), memory);
    }
    source = std::make_unique<Lookahead>(std::move(layer));
  }
  return source;
}

}  // namespace ratchetlog
