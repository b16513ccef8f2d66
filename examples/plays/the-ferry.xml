<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc><titleStmt><title>The Ferry</title></titleStmt></fileDesc>
    <profileDesc><particDesc><listPerson>
      <person xml:id="antonio" sex="MALE"><persName>Antonio</persName></person>
      <person xml:id="berit" sex="FEMALE"><persName>Berit</persName></person>
      <person xml:id="kasper" sex="MALE"><persName>Kasper</persName></person>
    </listPerson></particDesc></profileDesc>
  </teiHeader>
  <text><body>
    <div type="scene" n="1">
      <stage type="entrance" who="#antonio #berit">Enter Antonio and Berit.</stage>
      <sp who="#antonio"><p>Two fares for the island, and no questions.</p></sp>
      <sp who="#berit"><p>Questions come with the fare. Who is the second for?</p></sp>
      <sp who="#antonio"><p>A friend who is late.</p></sp>
      <stage type="exit" who="#antonio">Exit Antonio.</stage>
      <sp who="#berit"><p>He paid in my brother's coins. I shall row slowly.</p></sp>
    </div>
    <div type="scene" n="2">
      <stage type="entrance" who="#berit #kasper">Enter Berit and Kasper.</stage>
      <sp who="#kasper"><p>Has a man in a grey coat crossed tonight?</p></sp>
      <sp who="#berit"><p>Not yet. Take the other oar, and keep your hood up.</p></sp>
    </div>
  </body></text>
</TEI>
