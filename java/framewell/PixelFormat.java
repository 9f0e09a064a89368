package framewell;

/** How a picture lies in memory. Samples above 8 bits are 16-bit words in the host's byte order. */
public enum PixelFormat {
  /** Y, then interleaved UV at half the width and height. */
  NV12,
  /** As NV12, with 10 or more bits at the top of each word. */
  P010,
  /** Y, U and V planes, as in most .yuv files. */
  I420,
  I422,
  I444,
  /** 10 bits at the bottom of each word, as are the next two. */
  I420_10,
  I422_10,
  I444_10,
  /** 10 or more bits at the top of each word, as are I420_16 and I422_16. */
  I444_16,
  RGB,
  BGR,
  RGBA,
  BGRA,
  GRAY8,
  GRAY16,
  /** 0 is black and 1 is white. */
  RGB_FLOAT32,
  GRAY_FLOAT32,
  I420_16,
  I422_16,
  RGB16,
  /** A sensor's mosaic, named by its top left 2x2 pixels, row by row. */
  BAYER_RGGB8,
  BAYER_BGGR8,
  BAYER_GRBG8,
  BAYER_GBRG8,
  BAYER_RGGB16,
  BAYER_BGGR16,
  BAYER_GRBG16,
  BAYER_GBRG16
}
