"""The closed classes of words in each language: a line for each class, named as in `WordClass`.

In Chinese characters and hiragana a token is one character, so only a character that mostly has that one use is listed.
"""

WORD_LISTS = {
    "en": """
        DEFINITE the this these those its their your our his her my
        INDEFINITE a an any some each every many other another
        PREPOSITION in on at for with by from into about via through as like under between over using
        OF of
        CONJUNCTION and or but if when because than
        BEFORE_VERB to can will may must should could would not we you they it i he she that which who
        BE is are was were be been being has have had
        SEE see refer read described explained documented discussed covered consult learn wrote announced mentioned
        CALLED called named known termed e.g example including
        PAGE chapter section page documentation docs guide article details more information reference post
        PAGE related resources references links
    """,
    "de": """
        DEFINITE der die das den dem diese dieser dieses diesem diesen dein deine deinen deinem deiner deines
        DEFINITE ihre ihren ihrem ihrer ihres sein seine seinen seinem seiner unser unsere unseren unserem unserer
        DEFINITE mein meine meinen meinem meiner
        INDEFINITE ein eine einen einem einer eines jede jeder jedes jeden jedem einige viele andere anderen
        PREPOSITION in im ins an am auf für mit aus über bei beim durch wie als zum zur unter nach zwischen mittels
        OF von vom des
        CONJUNCTION und oder aber wenn weil sowie falls
        BEFORE_VERB zu kann kannst können muss musst müssen soll sollte nicht wir sie es ich er du man dass
        BE ist sind war waren wird werden wurde wurden hat haben
        SEE siehe sieh vgl beschrieben erklärt erläutert dokumentiert lesen lies erfahre erfahren findest finden
        CALLED genannt namens sogenannte sogenannten beispiel beispielsweise einschließlich
        PAGE kapitel abschnitt seite dokumentation leitfaden anleitung artikel informationen details mehr referenz
    """,
    "fr": """
        DEFINITE le la les l ce cet cette ces son sa ses leur leurs votre vos notre nos mon ma mes
        INDEFINITE un une chaque plusieurs quelques autre autres certains certaines
        PREPOSITION à au aux dans en sur pour avec par comme sous entre via depuis vers chez
        OF de du des d
        CONJUNCTION et ou mais si quand lorsque car
        BEFORE_VERB ne n pas se s il elle ils elles je j nous vous on qui que qu peut peuvent pouvez doit devez
        BE est sont était étaient être été sera a ont
        SEE voir voyez consultez consulter lisez lire décrit décrite expliqué reportez référez découvrez savoir
        CALLED appelé appelée appelés nommé nommée exemple notamment
        PAGE chapitre section page documentation guide article détails informations référence
    """,
    "es": """
        DEFINITE el la los las este esta estos estas ese esa su sus tu tus mi mis nuestro nuestra
        INDEFINITE un una unos unas cada cualquier algún algunos algunas muchos muchas otro otra otros otras
        PREPOSITION a al en con por para sobre como desde entre mediante hacia usando
        OF de del
        CONJUNCTION y e o u pero si cuando porque
        BEFORE_VERB no se que puede puedes pueden debe debes deben él ella yo
        BE es son era eran fue fueron ser está están ha han tiene
        SEE ver véase vea consulte consulta consultar lee lea descrito describe explica aprende revisa
        CALLED llamado llamada conocido conocida denominado ejemplo incluyendo
        PAGE capítulo sección página documentación guía artículo detalles más información referencia
    """,
    "pt": """
        DEFINITE o a os as este esta estes estas esse essa seu sua seus suas nosso nossa meu minha
        INDEFINITE um uma uns umas cada qualquer alguns algumas muitos outro outra outros outras
        PREPOSITION em no na nos nas ao aos à às com por pelo pela para sobre como entre usando
        OF de do da dos das
        CONJUNCTION e ou mas quando porque
        BEFORE_VERB não se que pode podem deve devem você ele ela eles eu nós
        BE é são era foi foram ser está estão tem têm
        SEE ver veja consulte leia descrito explicado saiba aprenda confira
        CALLED chamado chamada conhecido denominado exemplo incluindo
        PAGE capítulo seção secção página documentação guia artigo detalhes mais informações referência
    """,
    "it": """
        DEFINITE il lo la i gli le l questo questa questi queste suo sua tuo tua loro nostro mio mia
        INDEFINITE un uno una ogni qualsiasi alcuni alcune molti altro altra altri
        PREPOSITION a al alla all ai in nel nella nell nei con per su sul sulla da dal dalla come tra tramite
        OF di del dello della dell dei degli delle
        CONJUNCTION e ed o ma se quando perché
        BEFORE_VERB non si che può puoi possono deve devi io noi lui lei
        BE è sono era erano essere stato ha hanno
        SEE vedi vedere consulta leggi descritto spiegato scopri
        CALLED chiamato chiamata detto noto esempio
        PAGE capitolo sezione pagina documentazione guida articolo dettagli informazioni riferimento
    """,
    "nl": """
        DEFINITE de het deze dit hun jouw uw onze ons haar mijn
        INDEFINITE een elk elke ieder iedere enkele veel andere
        PREPOSITION in op aan voor met door uit over via als bij naar onder tussen
        OF van
        CONJUNCTION en of maar wanneer omdat
        BEFORE_VERB te kan kun kunt kunnen moet moeten zal niet we wij je u ze ik hij dat die
        BE is zijn was waren wordt worden heeft hebben
        SEE zie lees raadpleeg bekijk beschreven uitgelegd
        CALLED genaamd genoemd zogenaamde bijvoorbeeld
        PAGE hoofdstuk sectie pagina documentatie handleiding artikel details meer informatie
    """,
    "sv": """
        DEFINITE den denna detta dessa din ditt dina sin sitt vår min
        INDEFINITE en ett varje några många andra
        PREPOSITION i på för med från till om via genom under mellan över
        OF av
        CONJUNCTION och eller men när eftersom
        BEFORE_VERB att kan ska måste bör inte vi du jag han hon det som
        BE är var vara blir har hade
        SEE se läs beskrivs
        CALLED kallas kallad exempel
        PAGE kapitel avsnitt sida sidan dokumentation guide artikel mer information
    """,
    "da no": """
        DEFINITE den denne dette disse din dit ditt dine sin vores vår min
        INDEFINITE en et ei hver nogle noen mange andre
        PREPOSITION i på for med fra til om via gennem gjennom under mellem mellom over
        OF af av
        CONJUNCTION og eller men hvis når fordi
        BEFORE_VERB at å kan skal vil må bør ikke vi du jeg han hun det som
        BE er var være bliver blir har havde hadde
        SEE se læs les beskrevet
        CALLED kaldet kaldes kalt kalles eksempel
        PAGE kapitel kapittel afsnit avsnitt side dokumentation dokumentasjon guide artikel artikkel mere mer
    """,
    "ru": """
        DEFINITE этот эта эти этого этой этом этих эту ваш ваша ваши вашего вашей вашем ваших наш наша наши нашей
        DEFINITE свой свою свои своего своей своих его её их мой моя
        INDEFINITE любой каждый каждого каждой некоторые несколько многие другой другие других
        PREPOSITION в во на с со для по о об к ко у от до при через как под над между за про без помощью
        OF из
        CONJUNCTION и или но а если когда чем либо
        BEFORE_VERB не чтобы можно можете может могут нужно должен должны мы вы они я он она что который которые
        BE это является являются был была было были быть будет будут есть
        SEE см смотрите смотри читайте прочитайте ознакомьтесь обратитесь узнайте узнать описано описан
        CALLED называется называемый называемые названием например включая
        PAGE глава главе главу раздел разделе разделу страница странице документация документации документацию
        PAGE руководство руководстве руководству руководством статья статье статью подробнее подробности больше
        PAGE информации справочник справочнике
    """,
    "uk": """
        DEFINITE цей ця ці цього цієї цьому цих ваш ваша ваші вашого наш свій свою його її їх мій
        INDEFINITE кожен кожного деякі кілька багато інший інші
        PREPOSITION в у на з зі для по про до від при через як під над між за без
        OF із
        CONJUNCTION і й та або чи але а якщо коли ніж
        BEFORE_VERB не щоб можна можете може потрібно ми ви вони я він вона що який які
        BE це є був була було були бути буде
        SEE див дивіться читайте перегляньте дізнайтеся описано
        CALLED називається наприклад зокрема
        PAGE розділ розділі сторінка сторінці документація документації посібник посібнику стаття статті докладніше
    """,
    "bg": """
        DEFINITE този тази това тези
        INDEFINITE един една едно всеки някои други
        PREPOSITION в във с със за по от до при през като под над между към
        OF на
        CONJUNCTION и или но а ако когато защото
        BEFORE_VERB не да се ще може трябва ние вие те аз той тя че който която които
        BE е са беше бил била има
        SEE виж вижте прочетете
        CALLED наречен наречена нарича например
        PAGE глава раздел страница документация ръководство статия
    """,
    "pl": """
        DEFINITE ten ta te tego tej tym tych twój twoje twojej swój swoje swoją nasz jego jej ich mój
        INDEFINITE każdy każda każde niektóre kilka wiele inny inne
        PREPOSITION w we na z ze dla do o od po przy przez jak jako pod nad między za
        CONJUNCTION i oraz lub albo ale a jeśli gdy kiedy niż
        BEFORE_VERB nie się aby żeby można może możesz musi należy my ja on ona że który która które
        BE jest są był była było były być to ma mają
        SEE zobacz patrz zob przeczytaj sprawdź opisano
        CALLED zwany zwana nazywany np przykład
        PAGE rozdział rozdziale sekcja sekcji strona stronie dokumentacja dokumentacji przewodnik artykuł więcej
    """,
    "cs sk": """
        DEFINITE ten tento tato táto toto tyto tieto váš vaše svůj svoj náš jeho její jejich můj
        INDEFINITE každý některé niektoré několik mnoho jiný další
        PREPOSITION v ve vo na s so z ze zo pro pre do o od po při pri přes cez jako ako pod nad mezi medzi k za
        CONJUNCTION a i nebo alebo ale pokud ak když keď než
        BEFORE_VERB se sa aby lze může môže můžete musí my já on ona že který která které ktorý ktoré
        BE je jsou sú byl byla bylo bol bola být byť má
        SEE viz pozri přečtěte popsáno
        CALLED zvaný nazývaný např například napríklad
        PAGE kapitola kapitole sekce sekci stránka stránce dokumentace dokumentaci návod článek více
    """,
    "tr": """
        DEFINITE bu şu
        INDEFINITE bir her bazı birçok diğer başka
        PREPOSITION için ile gibi olarak hakkında üzerinde içinde arasında göre kadar
        CONJUNCTION ve veya ya ama fakat ancak eğer çünkü da de
        BEFORE_VERB ben sen biz siz onlar
        BE dir dır dur dür var vardır idi
        SEE bakın bakınız bkz okuyun inceleyin
        CALLED adlı denilen örneğin
        PAGE bölüm bölümüne sayfa sayfasına rehber rehberi rehberine kılavuz makale bilgi
    """,
    "id ms": """
        DEFINITE ini itu tersebut
        INDEFINITE sebuah suatu setiap beberapa banyak lain
        PREPOSITION di ke pada untuk dengan oleh dalam tentang melalui sebagai seperti antara
        OF dari
        CONJUNCTION dan atau tetapi jika ketika karena
        BEFORE_VERB tidak dapat bisa akan harus kami kita anda mereka saya yang
        BE adalah ialah merupakan
        SEE lihat baca pelajari dijelaskan
        CALLED disebut bernama misalnya contoh
        PAGE bab bagian halaman dokumentasi panduan artikel informasi referensi
    """,
    "he": """
        DEFINITE את זה זו זאת אלה הזה הזאת
        INDEFINITE כל כמה אחר
        PREPOSITION על עם אל מן בין לפי כמו עבור אצל ב ל מ
        OF של
        CONJUNCTION או אבל אם כי כאשר ו
        BEFORE_VERB לא כדי אפשר ניתן יכול צריך אני אנחנו אתה אשר
        BE הוא היא הם הן היה הייתה היו יש
        SEE ראה ראו קראו עיינו
        CALLED בשם הנקרא למשל
        PAGE פרק בפרק סעיף דף בדף עמוד תיעוד מדריך במדריך מאמר מידע
    """,
    "ar": """
        DEFINITE هذا هذه ذلك تلك
        INDEFINITE كل بعض أي
        PREPOSITION في على إلى عن مع بين عبر حول مثل عند
        OF من
        CONJUNCTION و أو لكن إذا عندما لأن ثم
        BEFORE_VERB لا لم لن أن قد سوف يمكن يمكنك يجب نحن أنا الذي التي
        BE هو هي كان كانت يكون تكون
        SEE انظر راجع اقرأ
        CALLED يسمى تسمى باسم مثال
        PAGE فصل الفصل قسم القسم صفحة الصفحة دليل الدليل مقالة المزيد معلومات
    """,
    "zh": """
        DEFINITE 这 這 该 該 此
        INDEFINITE 个 個 些 每
        PREPOSITION 在 于 於 从 從 把 被
        OF 的
        CONJUNCTION 和 或 与 與 及 但
        BEFORE_VERB 你 您 我 们 們 它 不 将 將 也 请 請
        BE 是
        SEE 见 見 阅 閱 看 考
        PAGE 章 页 頁 南 档
    """,
    "ja": """
        OF の
        CONJUNCTION と や
        PREPOSITION に で を へ
        BE は が
        SEE 照 覧
        PAGE 章 詳 ページ ガイド リファレンス ドキュメント セクション マニュアル
    """,
    "ko": """
        DEFINITE 그 해당 이러한
        INDEFINITE 각 모든 다른 여러
        CONJUNCTION 와 및 또는 그리고 하지만
        PREPOSITION 을 를 에 대한 대해 통해 위해
        BE 은 는
        SEE 참조 참고 확인 알아보세요 알아보려면 살펴보세요
        CALLED 예 같은
        PAGE 페이지 가이드 문서 섹션 안내서 레퍼런스 자세한 자세히 내용 정보
    """,
}
"""By one language's code, or several."""
