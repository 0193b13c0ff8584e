<?xml version="1.0" encoding="utf-8"?>
<!-- Stamp.java numbers the copies by replacing the f000 of the package. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="dev.crewdeck.filler.f000"
    android:versionCode="1">

    <application android:allowBackup="false" android:label="Filler">
        <receiver
            android:name="dev.crewdeck.filler.android.Wake"
            android:exported="true"
            android:permission="android.permission.DUMP" />
        <service
            android:name="dev.crewdeck.filler.android.Chore"
            android:permission="android.permission.BIND_JOB_SERVICE" />
    </application>
</manifest>
