package crewdeck.sim.views;

import dev.crewdeck.helper.Picture;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferInt;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** A picture of the screen, at any scale. It starts black. */
public final class Canvas implements Picture {
    private static final int OPAQUE = 0xff000000;
    private static final int ACCENT = 0x00897b, FAINT = 0x8a8a8a;
    private static final float PNG_QUALITY = 0.8f;
    /** Glyphs of three by five dots, an octal digit a row, since a JVM may have no fonts. */
    private static final String LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.,:-!?'/+\u2022 \n";
    private static final int[] GLYPHS = {025755, 065656, 034443, 065556, 074647, 074644, 034553,
            055755, 072227, 011152, 055655, 044447, 057755, 065555, 025552, 065644, 025573, 065655,
            034216, 072222, 055557, 055552, 055775, 055255, 055222, 071247, 075557, 026227, 061247,
            061216, 055711, 074616, 034757, 071222, 075757, 075716, 000002, 000024, 002020, 000700,
            022202, 061202, 022000, 011244, 002720, 000200, 0, 0};
    private static final int UNKNOWN_GLYPH = 007570;

    private final Metrics metrics;
    private final BufferedImage image;
    private final int[] dots;

    public Canvas(Metrics metrics, int width, int height) {
        this.metrics = metrics;
        image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        dots = ((DataBufferInt) image.getRaster().getDataBuffer()).getData();
        Arrays.fill(dots, OPAQUE);
    }

    /** Darken all that has been drawn, as behind a dialog. */
    public void dim() {
        for (int i = 0; i < dots.length; i++) {
            dots[i] = OPAQUE | (dots[i] & 0xfefefe) >> 1;
        }
    }

    public void drawWindow(View root) {
        fill(root.frame, metrics.night() ? 0x303030 : 0xfafafa);
        draw(root);
    }

    private void draw(View view) {
        Rect bounds = view.bounds();
        if (view.editable) {
            fill(new Rect(bounds.left(), bounds.bottom() - metrics.dp(4), bounds.right(),
                         bounds.bottom() - metrics.dp(2))
                            .clipped(bounds),
                    ACCENT);
        } else if (view.checked) {
            fill(bounds.grown(-metrics.dp(2)), ACCENT);
        } else if (view.clickable) {
            fill(bounds.grown(-metrics.dp(2)), metrics.night() ? 0x505050 : 0xdcdcdc);
        } else if (view.className.contains("Image")) {
            fill(bounds, FAINT);
        }
        if (!bounds.empty()) {
            drawText(view, bounds);
        }
        view.accessibleChildren().forEach(this::draw);
    }

    private void drawText(View view, Rect bounds) {
        TextBlock block = view.block;
        if (block == null) {
            int size = Math.min(metrics.dp(14), view.frame.height() * 5 / 6);
            block = new TextBlock(
                    view.shownText(), size, view.frame.width(), Integer.MAX_VALUE, false);
            block.left = view.frame.left();
            block.top = view.frame.top() + Math.max(view.frame.height() - block.height(), 0) / 2;
        }
        int ink = view.showingHint() || !view.enabled ? FAINT
                : metrics.night()                     ? 0xffffff
                                                      : 0x202020;
        List<Rect> boxes = block.boxes();
        for (int i = 0; i < boxes.size(); i++) {
            int index = LETTERS.indexOf(Character.toUpperCase(block.text.charAt(i)));
            int glyph = index < 0 ? UNKNOWN_GLYPH : GLYPHS[index];
            for (int dot = 0; dot < 15; dot++) {
                if ((glyph >> 14 - dot & 1) != 0) {
                    fill(view.onScreen(dot(boxes.get(i), dot % 3, dot / 3)).clipped(bounds), ink);
                }
            }
        }
    }

    private static Rect dot(Rect box, int column, int row) {
        return new Rect(box.width() * column / 4, box.height() * (row + 2) / 9,
                box.width() * (column + 1) / 4, box.height() * (row + 3) / 9)
                .moved(box.left(), box.top());
    }

    private void fill(Rect area, int colour) {
        Rect rect = area.clipped(metrics.screen());
        if (rect.empty()) {
            return;
        }
        int width = image.getWidth(), height = image.getHeight();
        int left = rect.left() * width / metrics.width();
        int right = rect.right() * width / metrics.width();
        int bottom = rect.bottom() * height / metrics.height();
        for (int y = rect.top() * height / metrics.height(); y < bottom; y++) {
            Arrays.fill(dots, y * width + left, y * width + right, OPAQUE | colour);
        }
    }

    @Override
    public int[] pixels() {
        return dots;
    }

    @Override
    public byte[] png() {
        return encode("png", PNG_QUALITY);
    }

    @Override
    public byte[] jpeg(int quality) {
        return encode("jpeg", quality / 100f);
    }

    private byte[] encode(String format, float quality) {
        ImageWriter writer = ImageIO.getImageWritersByFormatName(format).next();
        ImageWriteParam settings = writer.getDefaultWriteParam();
        settings.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
        settings.setCompressionQuality(quality);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
            writer.setOutput(out);
            writer.write(null, new IIOImage(image, null, null), settings);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            writer.dispose();
        }
        return bytes.toByteArray();
    }
}
