# Simulated: recorded on loopback from hall_toolkit.testing. Every post and account is invented.
version: 1
interactions:
- request:
    method: GET
    uri: http://127.0.0.1:45821/2/tweets/search/recent
    body: null
    headers: {}
    query:
      query: (抽選) "アイランド秋葉原" -is:retweet
      max_results: '20'
      start_time: '2026-12-23T15:00:00Z'
      end_time: '2026-12-24T14:59:59Z'
      tweet.fields: created_at,note_tweet,article,conversation_id,author_id
      expansions: author_id
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - application/json
    body:
      string:
        data:
        - id: '2136068763025854592'
          text: 明日アイランド秋葉原行く人いる？抽選2700人超えそう😇
          edit_history_tweet_ids:
          - '2136068763025854592'
          created_at: '2026-12-24T11:57:34.000Z'
          author_id: '1534851540'
          conversation_id: '2136068763025854592'
        - id: '2136038907967874386'
          text: '【無料配布】明日の狙い台リストを先着1300名に公開中 #アイランド秋葉原 #抽選 https://t.demo.invalid/874386'
          edit_history_tweet_ids:
          - '2136038907967874386'
          created_at: '2026-12-24T09:58:56.000Z'
          author_id: '1650910253'
          conversation_id: '2136038907967874386'
        - id: '2136027172305359960'
          text: '【無料配布】明日の狙い台リストを先着1700名に公開中 #アイランド秋葉原店 #抽選 https://t.demo.invalid/359960'
          edit_history_tweet_ids:
          - '2136027172305359960'
          created_at: '2026-12-24T09:12:18.000Z'
          author_id: '2355660033'
          conversation_id: '2136027172305359960'
        - id: '2135984222634973859'
          text: '【無料配布】明日の狙い台リストを先着1500名に公開中 #アイランド秋葉原 #抽選 https://t.demo.invalid/973859'
          edit_history_tweet_ids:
          - '2135984222634973859'
          created_at: '2026-12-24T06:21:38.000Z'
          author_id: '2355660033'
          conversation_id: '2135984222634973859'
        - id: '2135971581001443808'
          text: '【無料配布】明日の狙い台リストを先着1300名に公開中 #アイランド秋葉原 #抽選 https://t.demo.invalid/443808'
          edit_history_tweet_ids:
          - '2135971581001443808'
          created_at: '2026-12-24T05:31:24.000Z'
          author_id: '2355660033'
          conversation_id: '2135971581001443808'
        - id: '2135945182052586589'
          text: '【無料配布】明日の狙い台リストを先着1900名に公開中 #アイランド秋葉原 #抽選 https://t.demo.invalid/586589'
          edit_history_tweet_ids:
          - '2135945182052586589'
          created_at: '2026-12-24T03:46:30.000Z'
          author_id: '4218402199'
          conversation_id: '2135945182052586589'
        - id: '2135923975651050843'
          text: '【無料配布】明日の狙い台リストを先着1600名に公開中 #アイランド秋葉原 #抽選 https://t.demo.invalid/050843'
          edit_history_tweet_ids:
          - '2135923975651050843'
          created_at: '2026-12-24T02:22:14.000Z'
          author_id: '4218402199'
          conversation_id: '2135923975651050843'
        - id: '2135909803096337714'
          text: アイランド秋葉原って今日の抽選何人でした？
          edit_history_tweet_ids:
          - '2135909803096337714'
          created_at: '2026-12-24T01:25:55.000Z'
          author_id: '4344320'
          conversation_id: '2135909803096337714'
        - id: '2135909257837643805'
          text: 先月のアイランド秋葉原は抽選1800人だったけど今日はどうだろ
          edit_history_tweet_ids:
          - '2135909257837643805'
          created_at: '2026-12-24T01:23:45.000Z'
          author_id: '175166021'
          conversation_id: '2135909257837643805'
        - id: '2135904983841887518'
          text: おはようございます。アイランド秋葉原店の抽選は28番！
          edit_history_tweet_ids:
          - '2135904983841887518'
          created_at: '2026-12-24T01:06:46.000Z'
          author_id: '2478719895'
          conversation_id: '2135904983841887518'
        - id: '2135904744768531357'
          text: おはようございます。アイランド秋葉原の抽選は239番😇
          edit_history_tweet_ids:
          - '2135904744768531357'
          created_at: '2026-12-24T01:05:49.000Z'
          author_id: '3009991516'
          conversation_id: '2135904744768531357'
        - id: '2135904736377065176'
          text: 抽選469番 @ アイランド秋葉原
          edit_history_tweet_ids:
          - '2135904736377065176'
          created_at: '2026-12-24T01:05:47.000Z'
          author_id: '1445491635'
          conversation_id: '2135904736377065176'
        - id: '2135904409222842574'
          text: '抽選345番 @ アイランド秋葉原店 #稼働'
          edit_history_tweet_ids:
          - '2135904409222842574'
          created_at: '2026-12-24T01:04:29.000Z'
          author_id: '2068170960'
          conversation_id: '2135904409222842574'
        - id: '2135904329529260204'
          text: アイランド秋葉原店 抽選96番でした。
          edit_history_tweet_ids:
          - '2135904329529260204'
          created_at: '2026-12-24T01:04:10.000Z'
          author_id: '2658519570'
          conversation_id: '2135904329529260204'
        - id: '2135904098844689077'
          text: 抽選385番 @ アイランド秋葉原
          edit_history_tweet_ids:
          - '2135904098844689077'
          created_at: '2026-12-24T01:03:15.000Z'
          author_id: '1014825319'
          conversation_id: '2135904098844689077'
        - id: '2135904031734955335'
          text: 'アイランド秋葉原店の抽選に参加してきた。706番 #稼働'
          edit_history_tweet_ids:
          - '2135904031734955335'
          created_at: '2026-12-24T01:02:59.000Z'
          author_id: '1779083208'
          conversation_id: '2135904031734955335'
        - id: '2135903767495076602'
          text: おはようございます。アイランド秋葉原店の抽選は543番
          edit_history_tweet_ids:
          - '2135903767495076602'
          created_at: '2026-12-24T01:01:56.000Z'
          author_id: '2065096033'
          conversation_id: '2135903767495076602'
        - id: '2135902899272639561'
          text: 'アイランド秋葉原 抽選39番でした #稼働'
          edit_history_tweet_ids:
          - '2135902899272639561'
          created_at: '2026-12-24T00:58:29.000Z'
          author_id: '3779362830'
          conversation_id: '2135902899272639561'
        - id: '2135902387568331887'
          text: アイランド秋葉原の抽選に参加してきた。656番
          edit_history_tweet_ids:
          - '2135902387568331887'
          created_at: '2026-12-24T00:56:27.000Z'
          author_id: '2893191666'
          conversation_id: '2135902387568331887'
        - id: '2135902072995099969'
          text: 抽選507番 @ アイランド秋葉原！
          edit_history_tweet_ids:
          - '2135902072995099969'
          created_at: '2026-12-24T00:55:12.000Z'
          author_id: '1723328998'
          conversation_id: '2135902072995099969'
        includes:
          users:
          - id: '1534851540'
            name: 設定狙い（架空）
            username: demo_p7847
          - id: '1650910253'
            name: 爆益情報局（架空）
            username: demo_spam2
          - id: '2355660033'
            name: 爆益情報局（架空）
            username: demo_spam0
          - id: '4218402199'
            name: 爆益情報局（架空）
            username: demo_spam1
          - id: '4344320'
            name: 養分（架空）
            username: demo_p5304
          - id: '175166021'
            name: スマスロ好き（架空）
            username: demo_p5108
          - id: '2478719895'
            name: ノーマル派（架空）
            username: demo_p4986
          - id: '3009991516'
            name: スマスロ好き（架空）
            username: demo_p1196
          - id: '1445491635'
            name: スマスロ好き（架空）
            username: demo_p8476
          - id: '2068170960'
            name: 仕事帰り（架空）
            username: demo_p3035
          - id: '2658519570'
            name: スマスロ好き（架空）
            username: demo_p2500
          - id: '1014825319'
            name: 養分（架空）
            username: demo_p7456
          - id: '1779083208'
            name: 設定狙い（架空）
            username: demo_p2943
          - id: '2065096033'
            name: スマスロ好き（架空）
            username: demo_p4636
          - id: '3779362830'
            name: ノーマル派（架空）
            username: demo_p2650
          - id: '2893191666'
            name: ノーマル派（架空）
            username: demo_p4914
          - id: '1723328998'
            name: 万枚未経験（架空）
            username: demo_p3221
        meta:
          result_count: 20
          newest_id: '2136068763025854592'
          oldest_id: '2135902072995099969'
          next_token: before2135902072995099969
