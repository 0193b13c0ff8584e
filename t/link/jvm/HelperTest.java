import android.content.ClipData;
import android.os.Bundle;
import android.os.IBinder;
import android.os.Looper;
import android.view.InputDevice;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import dev.crewdeck.helper.Display;
import dev.crewdeck.helper.Node;
import dev.crewdeck.helper.Platform;
import dev.crewdeck.helper.Window;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Drives the helper's Android side through the real UiAutomation, its node cache, InputManager and
 * ClipboardManager. Sockets, screenshots and the key map are native throughout, and are not run.
 */
public final class HelperTest implements Platform.Listener {
    private static final String PACKAGE = "dev.crewdeck.helper.android.";

    private final SystemServer server = new SystemServer();
    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    private Platform platform;
    private int checks;

    /** With the threads that the helper's Main has. */
    public static void run(int api) {
        Natives.install(api);
        Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> {
            System.out.print("API " + api + ": ");
            cause.printStackTrace(System.out);
            System.exit(1);
        });
        HelperTest test = new HelperTest();
        Natives.answer("ServiceManager.getService", args -> test.server.remote(IBinder.class));
        Looper.prepareMainLooper();
        new Thread(() -> {
            test.all();
            System.out.println("API " + api + ": the helper passed " + test.checks + " checks");
            System.exit(0);
        }).start();
        Looper.loop();
    }

    private void all() {
        try {
            watchesTheFramework();
            connects();
            readsFreshTrees();
            hearsEvents();
            injects();
            edits();
            usesTheClipboard();
            platform.release();
            same(server.client, null);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private void watchesTheFramework() throws Exception {
        IBinder.DeathRecipient recipient = () -> {};
        Method watch =
                Class.forName(PACKAGE + "Hidden")
                        .getDeclaredMethod("whenFrameworkDies", IBinder.DeathRecipient.class);
        watch.setAccessible(true);
        watch.invoke(null, recipient);
        same(server.mourners, List.of(recipient));
    }

    private static Platform newPlatform() throws ReflectiveOperationException {
        Constructor<?> make = Class.forName(PACKAGE + "AndroidPlatform").getDeclaredConstructor();
        make.setAccessible(true);
        return (Platform) make.newInstance();
    }

    private void connects() throws Exception {
        platform = newPlatform();
        platform.connect(this);
        same(server.flags, android.app.UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES);
        try {
            newPlatform().connect(this);
            throw new AssertionError("a second connection was made");
        } catch (Platform.BusyException e) {
            checks++;
        }
    }

    private void readsFreshTrees() {
        Display display = platform.display();
        same(List.of(display.width, display.height, display.rotation, display.density),
                List.of(2340, 1080, 1, 420));
        Window window = platform.windows().get(0);
        same(List.of(window.id, window.type, window.title, window.focused),
                List.of(SystemServer.WINDOW, Window.APPLICATION, "Shop", true));
        Node root = platform.root(window), field = platform.child(root, 0);
        same(List.of(root.childCount, root.flags), List.of(2, Node.VISIBLE | Node.SCROLLS_FORWARD));
        same(field.flags, Node.VISIBLE | Node.EDITABLE | Node.FOCUSED | Node.SHOWING_HINT);
        same(List.of(field.className, field.packageName, field.id, field.hint),
                List.of("android.widget.EditText", "org.shop", "org.shop:id/name", "Name"));
        same(List.of(field.bounds.left, field.bounds.top, field.bounds.right, field.bounds.bottom),
                List.of(10, 20, 30, 40));
        same(platform.child(root, 1).flags,
                Node.VISIBLE | Node.ENABLED | Node.CHECKABLE | Node.CHECKED);
        same(platform.characterBoxes(field, 4), null);

        // With no event, as from Compose: Android's cache keeps the old text until the next walk.
        server.fieldText = "é🙂";
        same(platform.child(root, 0).text, "Name");
        same(field().text, "é🙂");
    }

    private Node field() {
        return platform.child(platform.root(platform.windows().get(0)), 0);
    }

    private void hearsEvents() throws Exception {
        for (String sender : List.of("android.widget.Toast", "android.app.Notification")) {
            AccessibilityEvent event =
                    AccessibilityEvent.obtain(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED);
            event.setClassName(sender);
            event.setPackageName("org.shop");
            event.getText().add("Saved");
            event.setSealed(true);
            server.client.onAccessibilityEvent(event, true);
            same(heard.poll(1, TimeUnit.MINUTES),
                    sender.endsWith("Toast") ? "org.shop: Saved" : "event");
        }
    }

    private void injects() {
        same(platform.key(KeyEvent.KEYCODE_MOVE_END, KeyEvent.META_CTRL_ON), true);
        for (int action : List.of(KeyEvent.ACTION_DOWN, KeyEvent.ACTION_UP)) {
            KeyEvent key = (KeyEvent) server.injected.remove(0);
            same(List.of(key.getAction(), key.getKeyCode(), key.isCtrlPressed(), key.getSource()),
                    List.of(action, KeyEvent.KEYCODE_MOVE_END, true, InputDevice.SOURCE_KEYBOARD));
        }

        // A MotionEvent's contents are native, so they are read on their way there.
        List<Object> made = new ArrayList<>();
        Natives.answer("MotionEvent.nativeInitialize", args -> {
            var finger = ((MotionEvent.PointerProperties[]) args[args.length - 2])[0];
            var place = ((MotionEvent.PointerCoords[]) args[args.length - 1])[0];
            made.addAll(List.of(args[2], finger.toolType, place.x, place.y));
            return 1L;
        });
        same(platform.touch(Platform.TOUCH_DOWN, 5, 6), true);
        same(made, List.of(InputDevice.SOURCE_TOUCHSCREEN, MotionEvent.TOOL_TYPE_FINGER, 5f, 6f));
        same(server.injected.remove(0).getClass(), MotionEvent.class);
    }

    private void edits() {
        same(platform.setText(field(), "new"), true);
        same(server.lastAction[2], AccessibilityNodeInfo.ACTION_SET_TEXT);
        same(((Bundle) server.lastAction[3])
                        .getCharSequence(
                                AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE),
                "new");
        same(platform.perform(field(), Node.ACTION_PASTE), true);
        same(server.lastAction[2], AccessibilityNodeInfo.ACTION_PASTE);
    }

    private void usesTheClipboard() {
        platform.setClipboard("é🙂");
        same(server.lastClipCall[1], "com.android.shell");
        same(((ClipData) server.lastClipCall[0])
                        .getDescription()
                        .getExtras()
                        .getBoolean("com.android.systemui.SUPPRESS_CLIPBOARD_OVERLAY"),
                true);
        same(platform.clipboard(), "é🙂");
        platform.setClipboard(null);
        same(platform.clipboard(), null);
    }

    @Override
    public void onEvent() {
        heard.add("event");
    }

    @Override
    public void onToast(String packageName, String text) {
        heard.add(packageName + ": " + text);
    }

    private void same(Object actual, Object expected) {
        if (!Objects.equals(actual, expected)) {
            throw new AssertionError("expected " + expected + ", but got " + actual);
        }
        checks++;
    }
}
