<?xml version="1.0" encoding="utf-8"?>
<!-- cd-up installs this on each new clone for a moment, since only an app can read ANDROID_ID. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="dev.crewdeck.identity">
    <application>
        <receiver android:name=".Report" android:exported="true" />
    </application>
</manifest>
