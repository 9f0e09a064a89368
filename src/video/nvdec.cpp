#include "video/nvdec.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
}

namespace framewell::video {

Nvdec::Nvdec(const std::shared_ptr<Device>& device, const std::string& owner)
    : gpu_(device->gpu()),
      stream_(device->make_stream()),
      transfer_(device, owner),
      context_(av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA)),
      copied_(device->make_event()) {
  if (!context_) throw Error(ErrorCode::unsupported, "this FFmpeg was built without CUDA");
  device->attach_decoder(reinterpret_cast<AVHWDeviceContext*>(context_->data)->hwctx, *stream_);
  check(av_hwdevice_ctx_init(context_.get()), ErrorCode::device_unavailable,
        "FFmpeg cannot use the GPU");
}

Nvdec::~Nvdec() {
  try {
    stream_->finish();
  } catch (const Error&) {
    // A GPU that has failed reads nothing more.
  }
}

const AVCodec* Nvdec::decoder_for(AVCodecID codec) {
  void* position = nullptr;
  while (const AVCodec* decoder = av_codec_iterate(&position)) {
    // The cuvid wrappers parse for themselves, and cannot fall back to the CPU.
    if (decoder->id != codec || !av_codec_is_decoder(decoder) || decoder->wrapper_name) continue;
    for (int i = 0; const AVCodecHWConfig* config = avcodec_get_hw_config(decoder, i); ++i) {
      if (config->device_type == AV_HWDEVICE_TYPE_CUDA) return decoder;
    }
  }
  return nullptr;
}

bool Nvdec::faithful(const AVCodecContext& codec) {
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(codec.sw_pix_fmt);
  if (layout == nullptr || layout->nb_components != 3 || (layout->flags & AV_PIX_FMT_FLAG_RGB)) {
    return false;
  }
  // These leave their transform's rounding open, so decoders drift apart between key frames.
  const AVCodecID id = codec.codec_id;
  if (id == AV_CODEC_ID_MPEG1VIDEO || id == AV_CODEC_ID_MPEG2VIDEO || id == AV_CODEC_ID_MPEG4) {
    return false;
  }
  // While other processes share the GPU, its JPEG path can hand out an earlier picture.
  if (id == AV_CODEC_ID_MJPEG) return false;
  // NVDEC's surfaces have even sides, but FFmpeg looks for chroma after an odd number of rows.
  if (codec.coded_width % 2 != 0 || codec.coded_height % 2 != 0) return false;
  // FFmpeg has every other layout reduced to 4:2:0.
  const int shift = layout->log2_chroma_w;
  return shift == layout->log2_chroma_h && (shift == 1 || (shift == 0 && id == AV_CODEC_ID_HEVC));
}

void Nvdec::attach(AVCodecContext& codec) const {
  codec.hw_device_ctx = own(av_buffer_ref(context_.get())).release();
}

Frame Nvdec::take(Owned<AVFrame> picture, const Presentation& presentation) {
  copied_->wait();
  mapped_ = std::move(picture);
  const auto* surfaces = reinterpret_cast<AVHWFramesContext*>(mapped_->hw_frames_ctx->data);
  FrameView view = view_of(*mapped_, surfaces->sw_format, presentation);
  view.location = {.gpu = gpu_, .stream = stream_->handle()};
  Frame frame = transfer_.copy(Frame(view));
  stream_->record(*copied_);
  return frame;
}

}  // namespace framewell::video
