import pixelmatch from "pixelmatch";
import { PNG } from "pngjs";

/** The page faded, with what changed in red. Where only one of the pictures reaches, all has changed. */
export function difference(before: Buffer, after: Buffer): { picture: Buffer; changedPixels: number } {
  const [a, b] = [PNG.sync.read(before), PNG.sync.read(after)];
  const shared = { width: Math.min(a.width, b.width), height: Math.min(a.height, b.height) };
  const compared = new PNG(shared);
  // The default threshold overlooks a change from white to a pale colour.
  const changed = pixelmatch(crop(a), crop(b), compared.data, shared.width, shared.height, {
    threshold: 0.03,
  });

  const whole = new PNG({ width: Math.max(a.width, b.width), height: Math.max(a.height, b.height) });
  whole.data.fill(Buffer.from([255, 190, 190, 255]));
  PNG.bitblt(compared, whole, 0, 0, shared.width, shared.height);
  const unshared = a.width * a.height + b.width * b.height - 2 * shared.width * shared.height;
  const picture = PNG.sync.write(whole, { filterType: 2, deflateLevel: 6, deflateStrategy: 0 });
  return { picture, changedPixels: changed + unshared };

  function crop(source: PNG): Buffer {
    const part = new PNG(shared);
    PNG.bitblt(source, part, 0, 0, shared.width, shared.height);
    return part.data;
  }
}
