/* Framewell's C interface, in C99. docs/c.md introduces it. These rules hold for every function.
 *
 * Errors   It returns FW_OK or another fw_status. `error` may be NULL, or else gets the message.
 *          A call that does not return FW_OK makes no handle, and sets the one asked for to 0.
 * Threads  It may be called from any thread at any time. Nothing is kept for a thread, and
 *          pthread_cancel takes effect only after the call.
 * Handles  A handle is a number that is checked, and never used again. Each belongs to the runtime
 *          or the monitor that it came from, and stays open until it or that one is closed.
 * Arrays   The caller owns all memory. An array comes with its `capacity` in elements, and `needed`
 *          gets the number that the answer has, with a text's final 0. If that is more, the call
 *          returns FW_TOO_SHORT and loses nothing. (NULL, 0) just asks, and `needed` may be NULL.
 * Structs  Zero a struct and set `size` to its sizeof; in an array, the first one's is enough. A
 *          member that is 0 has its default, and NULL options are all defaults. Later versions add
 *          members at the end; an earlier library refuses only those that are set. No struct holds
 *          a pointer or any padding.
 * Settings Text such as "max_batch = 32; size = 640x480", with the keys and values of a pipeline
 *          file (docs/pipeline-files.md). A line end also parts them, and a value may stand in
 *          quotes, where a doubled quote is one. NULL means none.
 * Text     It is UTF-8. JSON is in the forms of framewell/json.hpp, which the commands print.
 * Waiting  `timeout_ms` may be 0, or FW_FOREVER. A poll takes the oldest item of a bounded queue.
 *          `dropped` may be NULL, or else gets how many have so far given way to newer ones.
 */
#ifndef FRAMEWELL_FRAMEWELL_H
#define FRAMEWELL_FRAMEWELL_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming) */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define FW_API __attribute__((visibility("default")))
#else
#define FW_API
#endif

/** Rises with each release that adds to this header. Nothing is ever changed or taken away. */
#define FW_INTERFACE_VERSION 1
#define FW_FOREVER (-1)

typedef int32_t fw_status;
enum {
  FW_OK = 0,
  FW_TIMEOUT = 1, /**< Nothing came in time. Like FW_END, it is no failure. */
  FW_END = 2,     /**< Nothing more will come. */
  FW_TOO_SHORT = -1,
  FW_BAD_HANDLE = -2, /**< It is 0, closed, made up or of another type. */
  /* The rest are those of framewell/error.hpp. */
  FW_INVALID_ARGUMENT = -3,
  FW_INVALID_MODEL = -4,
  FW_UNREADABLE_SOURCE = -5,
  FW_UNSUPPORTED = -6,
  FW_LIMIT_EXCEEDED = -7,
  FW_IO = -8,
  FW_OUT_OF_MEMORY = -9,
  FW_QUEUE_FULL = -10,
  FW_DEADLINE_EXCEEDED = -11,
  FW_CANCELLED = -12, /**< As when the handle is closed during the call. */
  FW_DEVICE_UNAVAILABLE = -13,
  FW_DEVICE_LOST = -14,
  FW_INTERNAL = -15,
  FW_DAMAGED_DATA = -16
};

/** Any 2048 bytes will do. The message is empty after FW_OK. */
typedef struct fw_error {
  char message[2048];
} fw_error;

typedef uint64_t fw_handle;
typedef fw_handle fw_runtime, fw_frame, fw_tensor, fw_engine, fw_result, fw_source, fw_pipeline,
    fw_transform, fw_warper, fw_packer, fw_pack_writer, fw_pack_reader, fw_monitor, fw_snapshot;

/** Where memory lies. All zeros is the host. */
typedef struct fw_location {
  int32_t on_gpu;  /**< 0 or 1. Other values are kept for other kinds of memory. */
  int32_t gpu;     /**< The CUDA ordinal. */
  uint64_t stream; /**< The cudaStream_t whose work comes first. 0 is CUDA's default stream. */
} fw_location;

/** Of the library that is loaded: its release as "1.2.3", and its FW_INTERFACE_VERSION. */
FW_API const char* fw_version(void);
FW_API int32_t fw_interface_version(void);
/** As "queue_full". */
FW_API const char* fw_status_name(fw_status status);

/** Wakes the calls that wait on a handle, lets all its calls return, and frees it. A runtime or a
 * monitor takes along all that came from it. Closing 0 does nothing. */
FW_API fw_status fw_close(fw_handle handle, fw_error* error);
/** Closes every handle of the process, for a host that has lost them in an aborted run. */
FW_API fw_status fw_close_all(fw_error* error);

/* The runtime, its health and its memory */

/** Takes the keys of [runtime] and [health]; `log_level` (debug, info, warning or error); and
 * `pipeline_file`, a path whose two tables the other keys then change. */
FW_API fw_status fw_runtime_open(const char* settings, fw_runtime* runtime, fw_error* error);
/** Its devices, models, cameras and alarms. */
FW_API fw_status fw_runtime_health(fw_runtime runtime, char* json, int64_t capacity,
                                   int64_t* needed, fw_error* error);
/** The ledger of its own buffers. */
FW_API fw_status fw_runtime_memory(fw_runtime runtime, char* json, int64_t capacity,
                                   int64_t* needed, fw_error* error);
/** A health event, of the latest 1024. */
FW_API fw_status fw_runtime_poll_event(fw_runtime runtime, int64_t timeout_ms, char* json,
                                       int64_t capacity, int64_t* needed, int64_t* dropped,
                                       fw_error* error);
/** A line such as "warning: ...", of the latest 1024. */
FW_API fw_status fw_runtime_poll_log(fw_runtime runtime, int64_t timeout_ms, char* text,
                                     int64_t capacity, int64_t* needed, int64_t* dropped,
                                     fw_error* error);

/** Where this process's GPU memory has gone: a JSON list with an entry for each GPU that it has
 * opened, or tables for people. These four are framewell/own_memory.hpp's. */
FW_API fw_status fw_own_memory(char* json, int64_t capacity, int64_t* needed, fw_error* error);
FW_API fw_status fw_own_memory_text(char* text, int64_t capacity, int64_t* needed, fw_error* error);
/** Gives idle GPU and pinned memory back. */
FW_API fw_status fw_trim_memory(fw_error* error);
/** Destroys the CUDA contexts. Close the runtimes that have a GPU first. */
FW_API fw_status fw_release_gpus(fw_error* error);

/* Frames and tensors */

/** framewell/frame.hpp describes them. */
enum {
  FW_FORMAT_NV12 = 0,
  FW_FORMAT_P010 = 1,
  FW_FORMAT_I420 = 2,
  FW_FORMAT_I422 = 3,
  FW_FORMAT_I444 = 4,
  FW_FORMAT_I420_10 = 5,
  FW_FORMAT_I422_10 = 6,
  FW_FORMAT_I444_10 = 7,
  FW_FORMAT_I444_16 = 8,
  FW_FORMAT_RGB = 9,
  FW_FORMAT_BGR = 10,
  FW_FORMAT_RGBA = 11,
  FW_FORMAT_BGRA = 12,
  FW_FORMAT_GRAY8 = 13,
  FW_FORMAT_GRAY16 = 14,
  FW_FORMAT_RGB_FLOAT32 = 15,
  FW_FORMAT_GRAY_FLOAT32 = 16,
  FW_FORMAT_I420_16 = 17,
  FW_FORMAT_I422_16 = 18,
  FW_FORMAT_RGB16 = 19,
  FW_FORMAT_BAYER_RGGB8 = 20,
  FW_FORMAT_BAYER_BGGR8 = 21,
  FW_FORMAT_BAYER_GRBG8 = 22,
  FW_FORMAT_BAYER_GBRG8 = 23,
  FW_FORMAT_BAYER_RGGB16 = 24,
  FW_FORMAT_BAYER_BGGR16 = 25,
  FW_FORMAT_BAYER_GRBG16 = 26,
  FW_FORMAT_BAYER_GBRG16 = 27
};
enum { FW_MATRIX_BT601 = 0, FW_MATRIX_BT709 = 1, FW_MATRIX_BT2020 = 2 };

typedef struct fw_frame_info {
  int64_t size;
  int32_t format;
  int32_t width; /**< As stored, before rotation. */
  int32_t height;
  int32_t matrix; /**< For YUV formats only, as is the range. */
  int32_t full_range;
  int32_t rotation; /**< Degrees clockwise that a viewer turns it: 0, 90, 180 or 270. */
  int32_t mirrored; /**< A viewer flips it left to right, before turning it. */
  int32_t bits;     /**< Of samples that lie at the bottom of 16-bit words, if fewer. */
  /** Bytes from `data` to each plane's top row. After the first, 0 follows the plane before. */
  int64_t offsets[3];
  int64_t pitches[3]; /**< Bytes from one row to the next, of either sign. 0 means packed. */
  fw_location location;
  int64_t index; /**< In its source. Records keep it, and the time. */
  double time;   /**< In seconds. */
} fw_frame_info;

/** How many bytes such a frame reaches over: with no offsets or pitches, its size in a raw file. */
FW_API fw_status fw_frame_bytes(const fw_frame_info* info, int64_t* bytes, fw_error* error);
/** A frame of the caller's `bytes` bytes, with no copy. They must be there during each call that
 * takes the frame, and may be overwritten between calls. */
FW_API fw_status fw_frame_borrow(fw_runtime runtime, const fw_frame_info* info, const void* data,
                                 int64_t bytes, fw_frame* frame, fw_error* error);
/** A copy on the runtime's device, for a host whose arrays move once a call returns. */
FW_API fw_status fw_frame_copy(fw_runtime runtime, const fw_frame_info* info, const void* data,
                               int64_t bytes, fw_frame* frame, fw_error* error);
/** `data` may be NULL. Else the call waits until the pixels are written, and gives their address,
 * which holds while the frame is open. */
FW_API fw_status fw_frame_describe(fw_frame frame, fw_frame_info* info, const void** data,
                                   fw_error* error);
/** The picture as a viewer shows it, as packed RGB in host memory. */
FW_API fw_status fw_frame_rgb(fw_frame frame, uint8_t* pixels, int64_t capacity, int64_t* needed,
                              fw_error* error);

enum {
  FW_TYPE_FLOAT32 = 0,
  FW_TYPE_FLOAT16 = 1,
  FW_TYPE_FLOAT64 = 2,
  FW_TYPE_INT8 = 3,
  FW_TYPE_INT16 = 4,
  FW_TYPE_INT32 = 5,
  FW_TYPE_INT64 = 6,
  FW_TYPE_UINT8 = 7,
  FW_TYPE_UINT16 = 8,
  FW_TYPE_UINT32 = 9,
  FW_TYPE_UINT64 = 10,
  FW_TYPE_BOOL = 11
};

typedef struct fw_tensor_info {
  int64_t size;
  int32_t type;
  int32_t rank;
  int64_t shape[8];
  int64_t strides[8]; /**< In elements, of any sign. All 0 means dense, last axis fastest. */
  int64_t offset;     /**< Bytes from `data` to the first element. */
  fw_location location;
} fw_tensor_info;

/** As for frames, but only host memory can be copied. `name` is the model's input that it is for,
 * and may be NULL for a displacement field. */
FW_API fw_status fw_tensor_borrow(fw_runtime runtime, const char* name, const fw_tensor_info* info,
                                  const void* data, int64_t bytes, fw_tensor* tensor,
                                  fw_error* error);
FW_API fw_status fw_tensor_copy(fw_runtime runtime, const char* name, const fw_tensor_info* info,
                                const void* data, int64_t bytes, fw_tensor* tensor,
                                fw_error* error);
/** `data` may be NULL. The address holds while the tensor is open, so let a GPU's work on it end
 * before you close it. */
FW_API fw_status fw_tensor_describe(fw_tensor tensor, fw_tensor_info* info, const void** data,
                                    fw_error* error);
/** The bytes of a dense tensor in host memory. */
FW_API fw_status fw_tensor_read(fw_tensor tensor, void* data, int64_t capacity, int64_t* needed,
                                fw_error* error);

/* Models. Their settings are the keys of [models.NAME], with `name` in place of `path`. */

/** Reads a model without running it. */
FW_API fw_status fw_model_inspect(const char* path, const char* settings, char* json,
                                  int64_t capacity, int64_t* needed, fw_error* error);
/** Returns once the model is compiled and warm. Closing an engine first answers its requests. */
FW_API fw_status fw_engine_load(fw_runtime runtime, const char* path, const char* settings,
                                fw_engine* engine, fw_error* error);
/** The present model serves meanwhile, and stays if this fails. NULL keeps its settings. */
FW_API fw_status fw_engine_reload(fw_engine engine, const char* path, const char* settings,
                                  fw_error* error);
FW_API fw_status fw_engine_info(fw_engine engine, char* json, int64_t capacity, int64_t* needed,
                                fw_error* error);
FW_API fw_status fw_engine_stats(fw_engine engine, char* json, int64_t capacity, int64_t* needed,
                                 fw_error* error);

/* Requests. Their settings are a stage's `conf`, `iou`, `max_detections`, `top_k`,
 * `text_threshold`, `unclip`, `priority` and `deadline_ms`; `classes`, by number, as in 0,2; a
 * source's keys for a lens or a perspective; and `gpu_outputs = true`, which leaves output tensors
 * on the GPU. */

/** Waits for the answer. */
FW_API fw_status fw_engine_infer(fw_engine engine, fw_frame frame, const char* settings,
                                 fw_result* result, fw_error* error);
/** These three return once the request is queued, and its refusal or failure comes from
 * fw_result_wait. Host inputs are free on return. Those on a GPU may be overwritten by work on
 * their stream, and freed once the answer has come. */
FW_API fw_status fw_engine_submit(fw_engine engine, fw_frame frame, const char* settings,
                                  fw_result* result, fw_error* error);
/** Makes `count` results. A region has 4 or 8 `numbers`, as a finding's box or corners. */
FW_API fw_status fw_engine_submit_regions(fw_engine engine, fw_frame frame, const float* regions,
                                          int32_t numbers, int64_t count, const char* settings,
                                          fw_result* results, fw_error* error);
/** With no preparation and no head. */
FW_API fw_status fw_engine_submit_tensors(fw_engine engine, const fw_tensor* inputs, int64_t count,
                                          const char* settings, fw_result* result, fw_error* error);

/* Results. Each call returns FW_TIMEOUT until the answer has come, and then the request's failure,
 * if it failed. A pipeline's result is also that of its first stage, but gives its description, its
 * JSON, source, frame and stages even if that one failed. */

typedef struct fw_result_info {
  int64_t size;
  double queue_ms;
  double prepare_ms; /**< These three are of the request's whole batch. */
  double network_ms;
  double head_ms;
  double total_ms;
  int32_t batch;
  int32_t repeated; /**< This and the rest are a pipeline's. It is from earlier in its track. */
  int32_t width;    /**< Of the frame as a viewer shows it. */
  int32_t height;
  int64_t index;
  double time;
} fw_result_info;

/** A detection, a class or a line of text. Places are in the frame's pixels, and 0 for a class. */
typedef struct fw_finding {
  int64_t size;
  int32_t class_id; /**< -1 for a line. */
  float score;
  float box[4];     /**< Left, top, right, bottom. */
  float corners[8]; /**< x and y, clockwise from the top left of what it shows. */
  int64_t track;    /**< -1 without tracking. */
} fw_finding;

FW_API fw_status fw_result_wait(fw_result result, int64_t timeout_ms, fw_error* error);
FW_API fw_status fw_result_describe(fw_result result, fw_result_info* info, fw_error* error);
FW_API fw_status fw_result_json(fw_result result, char* json, int64_t capacity, int64_t* needed,
                                fw_error* error);
/** Best first, or lines in reading order. */
FW_API fw_status fw_result_findings(fw_result result, fw_finding* findings, int64_t capacity,
                                    int64_t* needed, fw_error* error);
/** A class's name in the model that answered, or else its number. */
FW_API fw_status fw_result_label(fw_result result, int32_t class_id, char* text, int64_t capacity,
                                 int64_t* needed, fw_error* error);
FW_API fw_status fw_result_embedding(fw_result result, float* values, int64_t capacity,
                                     int64_t* needed, fw_error* error);
/** What a recogniser read. `score` may be NULL. */
FW_API fw_status fw_result_text(fw_result result, char* text, int64_t capacity, int64_t* needed,
                                float* score, fw_error* error);
/** Of raw tensors or the raw head. fw_engine_info has the names; NULL will do for the only one. */
FW_API fw_status fw_result_output(fw_result result, const char* name, fw_tensor* tensor,
                                  fw_error* error);
/** These three are for a pipeline's results. The frame needs `keep_frames`. */
FW_API fw_status fw_result_source(fw_result result, char* name, int64_t capacity, int64_t* needed,
                                  fw_error* error);
FW_API fw_status fw_result_frame(fw_result result, fw_frame* frame, fw_error* error);
/** What a stage made of one of this result's findings, or with -1 of the whole frame. FW_END if it
 * did not run on that. */
FW_API fw_status fw_result_stage(fw_result result, int64_t finding, const char* stage,
                                 fw_result* part, fw_error* error);

/* Sources */

/** A video, an image, a folder of images, a packed file or a URL. It takes the keys of
 * [sources.NAME] from `realtime` to `color_range`. */
FW_API fw_status fw_source_open(fw_runtime runtime, const char* location, const char* settings,
                                fw_source* source, fw_error* error);
/** The next frame, or FW_END. Call it again after a failure: a camera is then tried again. */
FW_API fw_status fw_source_read(fw_source source, fw_frame* frame, fw_error* error);
FW_API fw_status fw_source_info(fw_source source, char* json, int64_t capacity, int64_t* needed,
                                fw_error* error);

/* Pipelines */

typedef struct fw_pipeline_options {
  int64_t size;
  /** Results that may wait for a poll, of cameras and of files each; 256. Then a camera's oldest
   * gives way, and files wait. */
  int32_t queue_length;
  int32_t keep_frames; /**< Each result holds its frame, and so that frame's memory. */
} fw_pipeline_options;

/** Loads a pipeline file's models and starts its sources. Its [runtime] and [health] are for
 * fw_runtime_open. */
FW_API fw_status fw_pipeline_open(fw_runtime runtime, const char* path,
                                  const fw_pipeline_options* options, fw_pipeline* pipeline,
                                  fw_error* error);
/** Takes the keys of [sources.NAME], and starts from [source_defaults]. Without a location its
 * frames are fed, and without a name it is called by its location. */
FW_API fw_status fw_pipeline_add_source(fw_pipeline pipeline, const char* name,
                                        const char* location, const char* settings,
                                        fw_error* error);
/** Returns once the frames that it has given are answered. */
FW_API fw_status fw_pipeline_remove_source(fw_pipeline pipeline, const char* name, fw_error* error);
/** Does not wait. `time` is in seconds, or NAN for the clock's. FW_END if the source has ended. */
FW_API fw_status fw_pipeline_feed(fw_pipeline pipeline, const char* source, fw_frame frame,
                                  double time, fw_error* error);
/** FW_END once every source has ended and every result is taken. */
FW_API fw_status fw_pipeline_poll(fw_pipeline pipeline, int64_t timeout_ms, fw_result* result,
                                  int64_t* dropped, fw_error* error);
/** Of the latest 1024. It has "source" and "event", which is "open" with "info", "error" with
 * "error" and "message", "clip" with "clip", or "end". */
FW_API fw_status fw_pipeline_poll_event(fw_pipeline pipeline, int64_t timeout_ms, char* json,
                                        int64_t capacity, int64_t* needed, int64_t* dropped,
                                        fw_error* error);
/** Starts to save the frames round a time, or with NAN round the latest, from a source's replay
 * buffer. It takes `name`, `folder`, `before`, `after` and `split`. `id` may be NULL. FW_END if the
 * source has ended. */
FW_API fw_status fw_pipeline_save_clip(fw_pipeline pipeline, const char* source, double time,
                                       const char* settings, int64_t* id, fw_error* error);
/** One of its models, to reload or to send requests to. */
FW_API fw_status fw_pipeline_engine(fw_pipeline pipeline, const char* model, fw_engine* engine,
                                    fw_error* error);
/** Ends every source, and returns once their last results and clips can be polled. */
FW_API fw_status fw_pipeline_stop(fw_pipeline pipeline, fw_error* error);

/* Warps. framewell/transform.hpp and framewell/warp.hpp define the steps and the options. */

/** Each step's numbers. Those in brackets may be left off. */
enum {
  FW_STEP_SCALE = 0,     /**< One factor, or one for each axis. */
  FW_STEP_FLIP = 1,      /**< The axis. */
  FW_STEP_TRANSLATE = 2, /**< An offset for each axis. */
  FW_STEP_ROTATE = 3,    /**< One angle or three, in degrees. */
  FW_STEP_SHEAR = 4,     /**< Axis, by, factor. */
  FW_STEP_MATRIX = 5,    /**< From output to input, row by row. */
  FW_STEP_ELASTIC = 6,   /**< Sigma, alpha, [seed, truncate, border]. */
  FW_STEP_UNDISTORT = 7, /**< fx, fy, cx, cy, zoom, [coefficients]. */
  FW_STEP_FISHEYE = 8,   /**< The same, for a fisheye lens. */
  FW_STEP_PATCH = 9,     /**< Its shape, [its corner]. */
  FW_STEP_RESIZE = 10    /**< The new shape. */
};
enum { FW_WARP_LINEAR = 0, FW_WARP_NEAREST = 1, FW_WARP_CUBIC = 2, FW_WARP_VOTE = 3 };
enum {
  FW_BORDER_CONSTANT = 0,
  FW_BORDER_GRID_CONSTANT = 1,
  FW_BORDER_NEAREST = 2,
  FW_BORDER_MIRROR = 3,
  FW_BORDER_REFLECT = 4,
  FW_BORDER_WRAP = 5,
  FW_BORDER_GRID_WRAP = 6
};
enum { FW_CHANNELS_NONE = 0, FW_CHANNELS_FIRST = 1, FW_CHANNELS_LAST = 2 };

typedef struct fw_warp_options {
  int64_t size;
  int32_t interpolation;
  int32_t border;
  int32_t channels;
  int32_t batch; /**< The first axis is a batch, with one transform for each item or one for all. */
  double fill;
} fw_warp_options;

typedef struct fw_warper_options {
  int64_t size;
  int32_t threads; /**< For the CPU path and for staging; one for each core. */
  int32_t reserved;
} fw_warper_options;

typedef struct fw_coordinate_options {
  int64_t size;
  int32_t centered; /**< From the input's centre, and not from its first voxel. */
  int32_t reserved;
} fw_coordinate_options;

/** The identity, to add steps to. `spacing` has a voxel's size for each axis, or a count of 0. */
FW_API fw_status fw_transform_open(fw_runtime runtime, const double* spacing, int64_t count,
                                   fw_transform* transform, fw_error* error);
FW_API fw_status fw_transform_add(fw_transform transform, int32_t step, const double* numbers,
                                  int64_t count, fw_error* error);
/** Adds a displacement by a float32 field of shape (rank, ...shape). A borrowed one's bytes must be
 * there during each warp. */
FW_API fw_status fw_transform_add_field(fw_transform transform, fw_tensor field, fw_error* error);
/** A step whose numbers lie between two lists. Such a transform must be drawn from. */
FW_API fw_status fw_transform_add_random(fw_transform transform, int32_t step, const double* low,
                                         const double* high, int64_t count, double probability,
                                         fw_error* error);
/** The same seed and item give the same draw everywhere. */
FW_API fw_status fw_transform_draw(fw_transform transform, uint64_t seed, uint64_t item,
                                   fw_transform* drawn, fw_error* error);
/** What it makes of a spatial shape. Both have `rank` sides. */
FW_API fw_status fw_transform_shape(fw_transform transform, const int64_t* input, int64_t rank,
                                    int64_t* output, fw_error* error);

/** It keeps its scratch memory, and its calls take turns. */
FW_API fw_status fw_warper_open(fw_runtime runtime, const fw_warper_options* options,
                                fw_warper* warper, fw_error* error);
/** Waits for a host output. One on a GPU is only queued on its stream. */
FW_API fw_status fw_warp(fw_warper warper, const fw_transform* transforms, int64_t count,
                         const fw_warp_options* options, const fw_tensor_info* input_info,
                         const void* input, int64_t input_bytes, const fw_tensor_info* output_info,
                         void* output, int64_t output_bytes, fw_error* error);
/** Where each voxel is read from in an input of this spatial shape: (rank, ...output shape). */
FW_API fw_status fw_warp_coordinates(fw_warper warper, fw_transform transform,
                                     const fw_coordinate_options* options, const int64_t* input,
                                     int64_t rank, const fw_tensor_info* output_info, void* output,
                                     int64_t output_bytes, fw_error* error);

/* The lossless codec. See framewell/pack.hpp. */

/** The default is FW_CODEC_FRAME for frames, and FW_CODEC_LZ4 for bytes. */
enum { FW_CODEC_DEFAULT = 0, FW_CODEC_FRAME = 1, FW_CODEC_LZ4 = 2, FW_CODEC_ZSTD = 3 };

typedef struct fw_packer_options {
  int64_t size;
  int32_t threads; /**< For the CPU path; one for each core. */
  int32_t on_cpu;  /**< Even if the runtime has a GPU. */
  int32_t device;  /**< Otherwise which of the runtime's devices, by its place among them. */
  int32_t reserved;
} fw_packer_options;

typedef struct fw_pack_options {
  int64_t size;
  int32_t codec; /**< To unpack, FW_CODEC_FRAME saves reading the headers of records on a GPU. */
  int32_t no_checksum;
  int64_t chunk_bytes; /**< What LZ4 and Zstandard pack alone; 64 KiB. */
  fw_location input;
  fw_location output;
} fw_pack_options;

/** One record's places in a call's `input` and `output`. On a GPU, records start at multiples of
 * 16 bytes. */
typedef struct fw_pack_item {
  int64_t size;
  /** If not 0, this is packed in place of the input. To unpack, it is a borrowed frame to write in
   * place of the output, where a frame's planes would follow one another with no padding. */
  fw_frame frame;
  fw_frame previous; /**< What the frame is predicted from, if not 0. Unpacking needs it too. */
  int64_t input_offset;
  int64_t input_bytes;
  int64_t output_offset;
  int64_t output_bytes; /**< The room: fw_pack_bound's figure, or a record's `unpacked_bytes`. */
  int64_t written;      /**< Set by the call. With FW_TOO_SHORT, the room that it needs. */
  int32_t status;       /**< Set by the call. */
  int32_t reserved;
} fw_pack_item;

typedef struct fw_pack_timing {
  int64_t size;
  double codec_ms;    /**< On a GPU, by its events. */
  double transfer_ms; /**< To and from the host. */
  int32_t on_gpu;     /**< Where the codec ran. */
  int32_t reserved;
} fw_pack_timing;

typedef struct fw_record_info {
  int64_t size;
  int32_t codec;
  int32_t checksum;
  int32_t predicted; /**< It needs the frame before it. */
  int32_t is_frame;
  int64_t packed_bytes;
  int64_t unpacked_bytes;
} fw_record_info;

/** It keeps its scratch memory, and its calls take turns. */
FW_API fw_status fw_packer_open(fw_runtime runtime, const fw_packer_options* options,
                                fw_packer* packer, fw_error* error);
/** The most that the record of such a frame can take, or with NULL that of `bytes` bytes. */
FW_API fw_status fw_pack_bound(const fw_frame_info* frame, int64_t bytes,
                               const fw_pack_options* options, int64_t* bound, fw_error* error);
/** These two do a batch and wait for it. They return the first item's failure, and a damaged record
 * does not stop the others. A batch that is refused as a whole leaves its items as they were.
 * `timing` may be NULL. */
FW_API fw_status fw_pack(fw_packer packer, const fw_pack_options* options, fw_pack_item* items,
                         int64_t count, const void* input, int64_t input_bytes, void* output,
                         int64_t output_bytes, fw_pack_timing* timing, fw_error* error);
FW_API fw_status fw_unpack(fw_packer packer, const fw_pack_options* options, fw_pack_item* items,
                           int64_t count, const void* input, int64_t input_bytes, void* output,
                           int64_t output_bytes, fw_pack_timing* timing, fw_error* error);
/** `location` may be NULL for the host, and `frame` may be NULL. */
FW_API fw_status fw_record_describe(fw_packer packer, const fw_location* location,
                                    const void* record, int64_t bytes, fw_record_info* info,
                                    fw_frame_info* frame, fw_error* error);

/* Packed files. See framewell/pack_file.hpp. */

typedef struct fw_pack_writer_options {
  int64_t size;
  int32_t codec;
  int32_t no_checksum;
  int64_t chunk_bytes;
  int64_t key_interval; /**< Every Nth frame stands alone, and the others are predicted; 1. */
  double frame_rate;
} fw_pack_writer_options;

/** Empties a file that is there. `tags` are settings of your choice, for the file to keep;
 * `source` says where its contents came from. */
FW_API fw_status fw_pack_writer_open(fw_packer packer, const char* path,
                                     const fw_pack_writer_options* options, const char* tags,
                                     fw_pack_writer* writer, fw_error* error);
/** As one batch. A frame whose index and time are 0 counts on from the one before. */
FW_API fw_status fw_pack_writer_add_frames(fw_pack_writer writer, const fw_frame* frames,
                                           int64_t count, fw_error* error);
/** `location` may be NULL for the host. */
FW_API fw_status fw_pack_writer_add_bytes(fw_pack_writer writer, const fw_location* location,
                                          const void* data, int64_t bytes, fw_error* error);
/** Adds the index and waits for the disk. fw_close does too, but cannot report a failure. */
FW_API fw_status fw_pack_writer_finish(fw_pack_writer writer, fw_error* error);
/** Its counts and times so far: the members of PackTotals. */
FW_API fw_status fw_pack_writer_totals(fw_pack_writer writer, char* json, int64_t capacity,
                                       int64_t* needed, fw_error* error);

FW_API fw_status fw_pack_reader_open(fw_packer packer, const char* path, fw_pack_reader* reader,
                                     fw_error* error);
/** Has "records", "frames", "frame_rate", "source", "tags", "damage" and "totals". */
FW_API fw_status fw_pack_reader_info(fw_pack_reader reader, char* json, int64_t capacity,
                                     int64_t* needed, fw_error* error);
/** These three go by position, from 0. Past the last record they return FW_END, or FW_DAMAGED_DATA
 * if the file is cut off. `frame` may be NULL in the first. */
FW_API fw_status fw_pack_reader_describe(fw_pack_reader reader, int64_t position,
                                         fw_record_info* info, fw_frame_info* frame,
                                         fw_error* error);
FW_API fw_status fw_pack_reader_frame(fw_pack_reader reader, int64_t position, fw_frame* frame,
                                      fw_error* error);
FW_API fw_status fw_pack_reader_bytes(fw_pack_reader reader, int64_t position, void* data,
                                      int64_t capacity, int64_t* needed, fw_error* error);

/* The monitor, which needs no runtime and takes no GPU memory. See framewell/monitor.hpp.
 * What is not available is -1, or empty. The JSON has the rest, and long texts uncut. */

typedef struct fw_gpu {
  int64_t size;
  int64_t total_bytes; /**< The sum of the next three. */
  int64_t reserved_bytes;
  int64_t used_bytes;
  int64_t free_bytes;
  double watts;
  int32_t index; /**< As in nvidia-smi. It is not CUDA's ordinal: match the two by UUID. */
  int32_t cores_percent;
  int32_t memory_percent;
  int32_t decoder_percent;
  int32_t encoder_percent;
  int32_t celsius;
  int64_t processes; /**< How many use it. */
  char name[96];
  char uuid[96];
  char fault[256]; /**< Why nothing can be read of it, if so. */
} fw_gpu;

/** Its texts have no passwords and no control characters. */
typedef struct fw_process {
  int64_t size;
  int64_t id;
  int64_t memory_bytes;
  int32_t gpu; /**< That one's `index`. */
  int32_t cores_percent;
  char user[64];
  char command[256];
} fw_process;

typedef struct fw_monitor_options {
  int64_t size;
  /** If above 0, it also takes a snapshot at once and then at each interval, to be polled. */
  int64_t interval_ms;
} fw_monitor_options;

FW_API fw_status fw_monitor_open(const fw_monitor_options* options, fw_monitor* monitor,
                                 fw_error* error);
FW_API fw_status fw_monitor_snapshot(fw_monitor monitor, fw_snapshot* snapshot, fw_error* error);
/** Of the latest 64. */
FW_API fw_status fw_monitor_poll(fw_monitor monitor, int64_t timeout_ms, fw_snapshot* snapshot,
                                 int64_t* dropped, fw_error* error);
FW_API fw_status fw_snapshot_json(fw_snapshot snapshot, char* json, int64_t capacity,
                                  int64_t* needed, fw_error* error);
FW_API fw_status fw_snapshot_gpus(fw_snapshot snapshot, fw_gpu* gpus, int64_t capacity,
                                  int64_t* needed, fw_error* error);
/** Of all its GPUs. */
FW_API fw_status fw_snapshot_processes(fw_snapshot snapshot, fw_process* processes,
                                       int64_t capacity, int64_t* needed, fw_error* error);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
