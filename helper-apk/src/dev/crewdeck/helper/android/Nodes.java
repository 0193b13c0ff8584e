package dev.crewdeck.helper.android;

import android.graphics.Rect;
import android.graphics.RectF;
import android.graphics.Region;
import android.graphics.RegionIterator;
import android.os.Build;
import android.os.Bundle;
import android.os.Parcelable;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import android.view.accessibility.AccessibilityWindowInfo;
import dev.crewdeck.helper.Box;
import dev.crewdeck.helper.Node;
import dev.crewdeck.helper.Window;
import java.util.Arrays;
import java.util.List;

/** Copies Android's accessibility objects into the helper's plain ones. */
final class Nodes {
    private Nodes() {}

    static Window window(AccessibilityWindowInfo info) {
        Window window = new Window();
        window.handle = info;
        window.id = info.getId();
        window.type = info.getType();
        window.title = string(info.getTitle());
        window.focused = info.isFocused();
        Rect rect = new Rect();
        info.getBoundsInScreen(rect);
        window.bounds = box(rect);
        if (Build.VERSION.SDK_INT >= 31) {
            Region region = new Region();
            info.getRegionInScreen(region);
            for (RegionIterator parts = new RegionIterator(region); parts.next(rect);) {
                window.touchable.add(box(rect));
            }
        }
        return window;
    }

    /** Null for null. */
    static Node node(AccessibilityNodeInfo info) {
        if (info == null) {
            return null;
        }
        Node node = new Node();
        node.handle = info;
        node.flags = flags(info);
        Rect rect = new Rect();
        info.getBoundsInScreen(rect);
        node.bounds = box(rect);
        node.className = string(info.getClassName());
        node.packageName = string(info.getPackageName());
        node.id = info.getViewIdResourceName();
        node.text = string(info.getText());
        node.description = string(info.getContentDescription());
        node.hint = string(info.getHintText());
        node.error = string(info.getError());
        if (Build.VERSION.SDK_INT >= 30) {
            node.state = string(info.getStateDescription());
        }
        node.selectionStart = info.getTextSelectionStart();
        node.selectionEnd = info.getTextSelectionEnd();
        node.drawingOrder = info.getDrawingOrder();
        node.childCount = info.getChildCount();
        return node;
    }

    static AccessibilityNodeInfo info(Node node) {
        return (AccessibilityNodeInfo) node.handle;
    }

    @SuppressWarnings("deprecation") // the typed getParcelableArray needs API 33
    static float[] characterBoxes(AccessibilityNodeInfo info, int length) {
        String key = AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_KEY;
        Bundle range = new Bundle();
        range.putInt(AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_START_INDEX, 0);
        range.putInt(AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_LENGTH, length);
        // A copy, since the refresh could change the children of a node that is being walked.
        AccessibilityNodeInfo copy = AccessibilityNodeInfo.obtain(info);
        if (!copy.getAvailableExtraData().contains(key) || !copy.refreshWithExtraData(key, range)) {
            return null;
        }
        Parcelable[] boxes = copy.getExtras().getParcelableArray(key);
        if (boxes == null) {
            return null;
        }
        float[] edges = new float[4 * length];
        Arrays.fill(edges, Float.NaN);
        for (int i = 0; i < Math.min(length, boxes.length); i++) {
            if (boxes[i] instanceof RectF) {
                RectF box = (RectF) boxes[i];
                edges[4 * i] = box.left;
                edges[4 * i + 1] = box.top;
                edges[4 * i + 2] = box.right;
                edges[4 * i + 3] = box.bottom;
            }
        }
        return edges;
    }

    static String string(CharSequence text) {
        return text == null ? null : text.toString();
    }

    private static int flags(AccessibilityNodeInfo info) {
        List<AccessibilityAction> actions = info.getActionList();
        return bit(info.isVisibleToUser(), Node.VISIBLE) | bit(info.isEnabled(), Node.ENABLED)
                | bit(info.isClickable(), Node.CLICKABLE)
                | bit(info.isLongClickable(), Node.LONG_CLICKABLE)
                | bit(info.isCheckable(), Node.CHECKABLE) | bit(info.isChecked(), Node.CHECKED)
                | bit(info.isFocusable(), Node.FOCUSABLE) | bit(info.isFocused(), Node.FOCUSED)
                | bit(info.isSelected(), Node.SELECTED) | bit(info.isScrollable(), Node.SCROLLABLE)
                | bit(info.isEditable(), Node.EDITABLE) | bit(info.isPassword(), Node.PASSWORD)
                | bit(info.isShowingHintText(), Node.SHOWING_HINT)
                | bit(info.isMultiLine(), Node.MULTI_LINE)
                | bit(actions.contains(AccessibilityAction.ACTION_SCROLL_FORWARD),
                        Node.SCROLLS_FORWARD)
                | bit(actions.contains(AccessibilityAction.ACTION_SCROLL_BACKWARD),
                        Node.SCROLLS_BACKWARD);
    }

    private static int bit(boolean set, int flag) {
        return set ? flag : 0;
    }

    private static Box box(Rect rect) {
        return new Box(rect.left, rect.top, rect.right, rect.bottom);
    }
}
