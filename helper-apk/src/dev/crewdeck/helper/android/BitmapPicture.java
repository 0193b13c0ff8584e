package dev.crewdeck.helper.android;

import android.graphics.Bitmap;
import dev.crewdeck.helper.Picture;
import java.io.ByteArrayOutputStream;

/** A screenshot, scaled. */
final class BitmapPicture implements Picture {
    private final Bitmap bitmap;

    /** Takes the screenshot over. It is 10 MB, on a phone that may have little to spare. */
    BitmapPicture(Bitmap screenshot, int width, int height) {
        Bitmap whole = screenshot;
        if (whole.getConfig() == Bitmap.Config.HARDWARE) {
            whole = screenshot.copy(Bitmap.Config.ARGB_8888, false);
            screenshot.recycle();
        }
        bitmap = Bitmap.createScaledBitmap(whole, width, height, true);
        if (bitmap != whole) {
            whole.recycle();
        }
    }

    @Override
    public int[] pixels() {
        int width = bitmap.getWidth(), height = bitmap.getHeight();
        int[] pixels = new int[width * height];
        bitmap.getPixels(pixels, 0, width, 0, 0, width, height);
        return pixels;
    }

    @Override
    public byte[] png() {
        return encode(Bitmap.CompressFormat.PNG, 100);
    }

    @Override
    public byte[] jpeg(int quality) {
        return encode(Bitmap.CompressFormat.JPEG, quality);
    }

    private byte[] encode(Bitmap.CompressFormat format, int quality) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        bitmap.compress(format, quality, out);
        return out.toByteArray();
    }
}
