import android.accessibilityservice.AccessibilityServiceInfo;
import android.accessibilityservice.IAccessibilityServiceClient;
import android.accessibilityservice.IAccessibilityServiceConnection;
import android.content.ClipData;
import android.graphics.Rect;
import android.os.Build;
import android.os.IBinder;
import android.os.RemoteException;
import android.view.DisplayInfo;
import android.view.InputEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import android.view.accessibility.IAccessibilityInteractionConnectionCallback;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;

/** The far end of each binder that the helper calls: one window, with a field and a check box. */
final class SystemServer {
    static final int WINDOW = 7, FIELD = 1, BOX = 2, CONNECTION = 1;

    final List<InputEvent> injected = new ArrayList<>();
    final List<IBinder.DeathRecipient> mourners = new ArrayList<>();
    IAccessibilityServiceClient client;
    AccessibilityServiceInfo info;
    String fieldText = "Name";
    int flags;
    Object[] lastAction, lastClipCall;
    private ClipData clip;

    /** Calls are told apart by name alone, since their arguments differ between API levels. */
    <T> T remote(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
                    Object answer = answer(method, args);
                    boolean zero = answer == null && method.getReturnType() != void.class;
                    return zero ? Array.get(Array.newInstance(method.getReturnType(), 1), 0)
                                : answer;
                }));
    }

    private Object answer(Method method, Object[] args) throws Exception {
        switch (method.getName()) {
            case "queryLocalInterface":
                return remote(Class.forName((String) args[0]));
            case "asBinder":
                return remote(IBinder.class);
            case "linkToDeath":
                mourners.add((IBinder.DeathRecipient) args[0]);
                return null;
            case "getDisplayInfo":
                return display();
            case "injectInputEvent":
            case "injectInputEventToTarget":
                return injected.add((InputEvent) args[0]);
            case "setPrimaryClip":
            case "clearPrimaryClip":
                clip = args[0] instanceof ClipData ? (ClipData) args[0] : null;
                lastClipCall = args;
                return null;
            case "getPrimaryClip":
                return clip;
            default:
                return answerAccessibility(method.getName(), args);
        }
    }

    private Object answerAccessibility(String call, Object[] args) throws RemoteException {
        switch (call) {
            case "registerUiTestAutomationService":
                register(args);
                return null;
            case "unregisterUiTestAutomationService":
                client = null;
                return null;
            case "getServiceInfo":
                return info;
            case "setServiceInfo":
                info = (AccessibilityServiceInfo) args[0];
                return null;
            case "getWindows":
                return windows();
            case "findAccessibilityNodeInfoByAccessibilityId":
                return find(args);
            case "performAccessibilityAction":
                lastAction = args;
                ((IAccessibilityInteractionConnectionCallback) args[5])
                        .setPerformAccessibilityActionResult(true, (int) args[4]);
                return true;
            default:
                return null;
        }
    }

    private void register(Object[] args) throws RemoteException {
        if (client != null) {
            throw new IllegalStateException(
                    "UiAutomationService " + client + "already registered!");
        }
        client = (IAccessibilityServiceClient) args[1];
        info = (AccessibilityServiceInfo) args[2];
        flags = (int) args[args.length - 1];
        client.init(remote(IAccessibilityServiceConnection.class), CONNECTION, null);
    }

    private static DisplayInfo display() {
        DisplayInfo display = new DisplayInfo();
        display.logicalWidth = 2340;
        display.logicalHeight = 1080;
        display.rotation = 1;
        display.logicalDensityDpi = 420;
        return display;
    }

    private Object windows() {
        List<AccessibilityWindowInfo> windows = new ArrayList<>();
        if ((info.flags & AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS) != 0) {
            AccessibilityWindowInfo window = AccessibilityWindowInfo.obtain();
            window.setId(WINDOW);
            window.setConnectionId(CONNECTION);
            window.setType(AccessibilityWindowInfo.TYPE_APPLICATION);
            window.setTitle("Shop");
            window.setFocused(true);
            windows.add(window);
        }
        if (Build.VERSION.SDK_INT < 30) {
            return windows;
        }
        windows.forEach(window -> window.setDisplayId(0));
        var byDisplay = new AccessibilityWindowInfo.WindowListSparseArray();
        byDisplay.put(0, windows);
        return byDisplay;
    }

    /** Answers in the form that AccessibilityInteractionController does for those flags. */
    private String[] find(Object[] args) throws RemoteException {
        var callback = (IAccessibilityInteractionConnectionCallback) args[3];
        AccessibilityNodeInfo node = node((long) args[1]);
        if (Build.VERSION.SDK_INT < 31
                || ((int) args[4] & AccessibilityNodeInfo.FLAG_PREFETCH_UNINTERRUPTIBLE) != 0) {
            callback.setFindAccessibilityNodeInfosResult(List.of(node), (int) args[2]);
        } else {
            callback.setFindAccessibilityNodeInfoResult(node, (int) args[2]);
        }
        return new String[] {"org.shop"};
    }

    private AccessibilityNodeInfo node(long id) {
        AccessibilityNodeInfo node = AccessibilityNodeInfo.obtain();
        int which = AccessibilityNodeInfo.getVirtualDescendantId(id);
        node.setSourceNodeId(id, WINDOW);
        node.setPackageName("org.shop");
        node.setVisibleToUser(true);
        if (which == FIELD) {
            node.setClassName("android.widget.EditText");
            node.setViewIdResourceName("org.shop:id/name");
            node.setBoundsInScreen(new Rect(10, 20, 30, 40));
            node.setText(fieldText);
            node.setHintText("Name");
            node.setShowingHintText(fieldText.equals("Name"));
            node.setEditable(true);
            node.setFocused(true);
        } else if (which == BOX) {
            node.setCheckable(true);
            node.setChecked(true);
            node.setEnabled(true);
        } else {
            node.addAction(AccessibilityNodeInfo.AccessibilityAction.ACTION_SCROLL_FORWARD);
            // addChild needs a View to make a valid id, so it only makes the list.
            node.addChild(null, 0);
            node.getChildNodeIds().clear();
            node.getChildNodeIds().add(AccessibilityNodeInfo.makeNodeId(1, FIELD));
            node.getChildNodeIds().add(AccessibilityNodeInfo.makeNodeId(1, BOX));
        }
        return node;
    }
}
