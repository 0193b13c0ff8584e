package dev.crewdeck.helper.android;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.content.ClipData;
import android.content.ClipboardManager;
import android.graphics.Bitmap;
import android.os.Build;
import android.os.Bundle;
import android.os.Handler;
import android.os.HandlerThread;
import android.os.Looper;
import android.os.PersistableBundle;
import android.os.SystemClock;
import android.text.TextUtils;
import android.view.InputDevice;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import dev.crewdeck.helper.Display;
import dev.crewdeck.helper.Node;
import dev.crewdeck.helper.Picture;
import dev.crewdeck.helper.Platform;
import dev.crewdeck.helper.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** The platform on a device, from API 28 on. */
final class AndroidPlatform implements Platform {
    private static final int PREFETCH = AccessibilityNodeInfo.FLAG_PREFETCH_SIBLINGS
            | AccessibilityNodeInfo.FLAG_PREFETCH_DESCENDANTS_DEPTH_FIRST
            | AccessibilityNodeInfo.FLAG_PREFETCH_UNINTERRUPTIBLE;

    private final Hidden hidden;
    private final UiAutomation automation;
    private FutureTask<ClipboardManager> clipboard;
    private long downTime;

    AndroidPlatform() {
        HandlerThread callbacks = new HandlerThread("crewdeck-events");
        callbacks.start();
        hidden = new Hidden(callbacks.getLooper());
        automation = hidden.automation;
    }

    @Override
    public void connect(final Listener listener) throws BusyException {
        try {
            hidden.connect();
        } catch (IllegalStateException e) {
            if (String.valueOf(e.getMessage()).contains("already registered")) {
                throw new BusyException(e.getMessage());
            }
            throw e;
        }
        automation.setOnAccessibilityEventListener(new UiAutomation.OnAccessibilityEventListener() {
            @Override
            public void onAccessibilityEvent(AccessibilityEvent event) {
                if (isToast(event)) {
                    listener.onToast(Nodes.string(event.getPackageName()),
                            TextUtils.join(" ", event.getText()));
                } else {
                    listener.onEvent();
                }
            }
        });
        AccessibilityServiceInfo info = automation.getServiceInfo();
        info.flags |= AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS;
        automation.setServiceInfo(info);
    }

    /** A custom toast's class is android.widget.Toast$TN. */
    private static boolean isToast(AccessibilityEvent event) {
        return event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
                && String.valueOf(event.getClassName()).startsWith("android.widget.Toast");
    }

    @Override
    public void release() {
        hidden.unregister();
    }

    @Override
    public long wallClock() {
        return System.currentTimeMillis();
    }

    @Override
    public Display display() {
        return hidden.display();
    }

    @Override
    public List<Window> windows() {
        if (Build.VERSION.SDK_INT >= 34) {
            automation.clearCache();
        } else {
            hidden.clearProcessCache();
        }
        List<Window> windows = new ArrayList<Window>();
        for (AccessibilityWindowInfo info : automation.getWindows()) {
            windows.add(Nodes.window(info));
        }
        if (windows.isEmpty()) {
            addActiveWindow(windows);
        }
        return windows;
    }

    /** The list of windows is empty until Android has first worked it out for us. */
    private void addActiveWindow(List<Window> windows) {
        Node root = Nodes.node(automation.getRootInActiveWindow());
        if (root != null) {
            Window window = new Window();
            window.id = Nodes.info(root).getWindowId();
            window.focused = true;
            window.bounds = root.bounds;
            window.handle = root;
            windows.add(window);
        }
    }

    @Override
    public Node root(Window window) {
        if (window.handle instanceof Node) {
            return (Node) window.handle;
        }
        return Nodes.node(((AccessibilityWindowInfo) window.handle).getRoot());
    }

    @Override
    public Node child(Node parent, int index) {
        AccessibilityNodeInfo info = Nodes.info(parent);
        return Nodes.node(Build.VERSION.SDK_INT >= 33 ? info.getChild(index, PREFETCH)
                                                      : info.getChild(index));
    }

    @Override
    public float[] characterBoxes(Node node, int length) {
        return Nodes.characterBoxes(Nodes.info(node), length);
    }

    @Override
    public boolean touch(int action, float x, float y) {
        long now = SystemClock.uptimeMillis();
        if (action == TOUCH_DOWN) {
            downTime = now;
        }
        // Compose and Flutter tell a finger from other pointers by its tool type.
        MotionEvent.PointerProperties[] finger = {new MotionEvent.PointerProperties()};
        finger[0].id = 0;
        finger[0].toolType = MotionEvent.TOOL_TYPE_FINGER;
        MotionEvent.PointerCoords[] place = {new MotionEvent.PointerCoords()};
        place[0].x = x;
        place[0].y = y;
        place[0].pressure = action == TOUCH_UP ? 0 : 1;
        place[0].size = 1;
        MotionEvent event = MotionEvent.obtain(downTime, now, action, 1, finger, place, 0, 0, 1, 1,
                0, 0, InputDevice.SOURCE_TOUCHSCREEN, 0);
        try {
            return hidden.inject(event);
        } finally {
            event.recycle();
        }
    }

    @Override
    public boolean key(int keyCode, int metaState) {
        long down = SystemClock.uptimeMillis();
        boolean pressed = injectKey(down, KeyEvent.ACTION_DOWN, keyCode, metaState);
        injectKey(down, KeyEvent.ACTION_UP, keyCode, metaState);
        return pressed;
    }

    @Override
    public boolean typeKeys(String text) {
        KeyEvent[] events = KeyCharacterMap.load(KeyCharacterMap.VIRTUAL_KEYBOARD)
                                    .getEvents(text.toCharArray());
        if (events == null) {
            return false;
        }
        // Each is stamped anew: Android drops events that are more than 10 s old.
        for (KeyEvent event : events) {
            injectKey(SystemClock.uptimeMillis(), event.getAction(), event.getKeyCode(),
                    event.getMetaState());
        }
        return true;
    }

    private boolean injectKey(long down, int action, int keyCode, int metaState) {
        return hidden.inject(new KeyEvent(down, SystemClock.uptimeMillis(), action, keyCode, 0,
                metaState, KeyCharacterMap.VIRTUAL_KEYBOARD, 0, 0, InputDevice.SOURCE_KEYBOARD));
    }

    @Override
    public boolean setText(Node node, String text) {
        Bundle arguments = new Bundle();
        arguments.putString(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, text);
        return Nodes.info(node).performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, arguments);
    }

    @Override
    public boolean select(Node node, int start, int end) {
        Bundle range = new Bundle();
        range.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_START_INT, start);
        range.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_END_INT, end);
        return Nodes.info(node).performAction(AccessibilityNodeInfo.ACTION_SET_SELECTION, range);
    }

    @Override
    public boolean perform(Node node, int action) {
        return Nodes.info(node).performAction(action);
    }

    @Override
    public String clipboard() {
        ClipData clip = clipboardManager().getPrimaryClip();
        return clip == null || clip.getItemCount() == 0 ? null
                                                        : Nodes.string(clip.getItemAt(0).getText());
    }

    @Override
    public void setClipboard(String text) {
        if (text == null) {
            clipboardManager().clearPrimaryClip();
        } else {
            // From API 33 SystemUI covers a corner of the screen with a preview of each new clip.
            PersistableBundle extras = new PersistableBundle();
            extras.putBoolean("com.android.systemui.SUPPRESS_CLIPBOARD_OVERLAY", true);
            ClipData clip = ClipData.newPlainText("", text);
            clip.getDescription().setExtras(extras);
            clipboardManager().setPrimaryClip(clip);
        }
    }

    /** Made on first use, so that an Android on which it fails loses the clipboard alone. */
    private synchronized ClipboardManager clipboardManager() {
        if (clipboard == null) {
            clipboard = new FutureTask<ClipboardManager>(new Callable<ClipboardManager>() {
                @Override
                public ClipboardManager call() {
                    return Hidden.clipboard();
                }
            });
            new Handler(Looper.getMainLooper()).post(clipboard);
        }
        try {
            return clipboard.get();
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException("no clipboard: " + e.getMessage(), e);
        }
    }

    @Override
    public Picture screenshot(int width, int height) {
        Bitmap screenshot = automation.takeScreenshot();
        return screenshot == null ? null : new BitmapPicture(screenshot, width, height);
    }
}
