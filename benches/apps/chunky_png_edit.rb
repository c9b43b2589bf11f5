# ChunkyPNG decodes an image, draws on it, composes, resamples and rotates it,
# and encodes the results in several colour modes with several scanline filters.
require_relative "../harness/workload"
require "zlib"
require "chunky_png"

RNG = Random.new(13)
WIDTH = 224
HEIGHT = 168
Color = ChunkyPNG::Color

def any_color(alpha) = Color.rgba(RNG.rand(256), RNG.rand(256), RNG.rand(256), alpha)
def any_point = [RNG.rand(WIDTH), RNG.rand(HEIGHT)]

pixels = Array.new(WIDTH * HEIGHT) do |n|
  y, x = n.divmod(WIDTH)
  Color.rgb((x * 240 / WIDTH) + RNG.rand(8), (y * 240 / HEIGHT) + RNG.rand(8), (x ^ y) & 0xff)
end
PHOTO = ChunkyPNG::Image.new(WIDTH, HEIGHT, pixels).to_blob(:best_compression)

BADGE = ChunkyPNG::Image.new(48, 48, Color::TRANSPARENT).circle(24, 24, 22, any_color(255), any_color(140))
LINES = Array.new(20) { [*any_point, *any_point, any_color(200)] }
TRIANGLES = Array.new(3) { [Array.new(3) { any_point }.flatten, any_color(255), any_color(90)] }

workload do
  image = ChunkyPNG::Image.from_blob(PHOTO)
  LINES.each { |line| image.line(*line) }
  TRIANGLES.each { |corners, stroke, fill| image.polygon(corners, stroke, fill) }
  image.compose!(BADGE, 8, 8).compose!(BADGE, WIDTH - 60, HEIGHT - 56)
  thumbnail = image.resample_bilinear(WIDTH / 2, HEIGHT / 2)

  [
    image.to_blob(color_mode: ChunkyPNG::COLOR_TRUECOLOR, filtering: ChunkyPNG::FILTER_PAETH, compression: Zlib::BEST_SPEED),
    image.crop(20, 20, 90, 70).rotate_right.to_blob(:fast_rgba),
    thumbnail.flip_vertically.to_blob(color_mode: ChunkyPNG::COLOR_TRUECOLOR_ALPHA, interlace: true),
    thumbnail.grayscale.to_blob(filtering: ChunkyPNG::FILTER_AVERAGE),
    BADGE.resample_nearest_neighbor(64, 64).to_blob,
  ].inject(0) { |crc, blob| Zlib.crc32(blob, crc) }
end
