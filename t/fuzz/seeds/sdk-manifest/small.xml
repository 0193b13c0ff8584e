<r:repository xmlns:r="urn:r"><license id="terms">Be nice.</license><channel id="channel-0">stable</channel>
<remotePackage path="emulator"><type-details/><revision><major>37</major><minor>1</minor></revision>
<display-name>Emulator</display-name><uses-license ref="terms"/><channelRef ref="channel-0"/>
<dependencies><dependency path="emulator"><min-revision><major>1</major></min-revision></dependency></dependencies>
<archives><archive><complete><size>9</size><checksum>ab</checksum><url>e.zip</url></complete>
<host-os>linux</host-os></archive></archives></remotePackage></r:repository>
